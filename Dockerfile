# One image for the control plane, the agent and traffic capture.
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build
RUN mkdir /app && cp -r dist example package.json LICENSE NOTICE /app && chmod -R a+rX /app && chmod a+x /app/dist/cli.js

FROM envoyproxy/envoy:v1.40.2 AS envoy

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates iproute2 iptables nftables \
  && rm -rf /var/lib/apt/lists/*
COPY --from=envoy /usr/local/bin/envoy /usr/local/bin/envoy
COPY --from=build /app /app
RUN ln -s /app/dist/cli.js /usr/local/bin/glassmesh
ENV GLASSMESH_ENVOY=/usr/local/bin/envoy
USER 1337:1337
ENTRYPOINT ["glassmesh"]
