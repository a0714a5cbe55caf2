# The storefront calls the catalog and the stock, and the catalog calls the prices.
# `up` runs each pod's `glassmesh/command` in place of its image.
apiVersion: v1
kind: Service
metadata:
  name: storefront
spec:
  selector:
    app: storefront
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
spec:
  selector:
    matchLabels: { app: storefront }
  template:
    metadata:
      labels: { app: storefront }
      annotations:
        glassmesh/command: node services/storefront.mjs
    spec:
      serviceAccountName: storefront
      containers:
        - name: storefront
          image: example.com/shop/storefront
          ports:
            - containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: catalog
spec:
  selector:
    app: catalog
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog-v1
spec:
  selector:
    matchLabels: { app: catalog, version: v1 }
  template:
    metadata:
      labels: { app: catalog, version: v1 }
      annotations:
        glassmesh/command: node services/catalog.mjs
    spec:
      serviceAccountName: catalog
      containers:
        - name: catalog
          image: example.com/shop/catalog
          env:
            - { name: VERSION, value: v1 }
          ports:
            - containerPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog-v2
spec:
  selector:
    matchLabels: { app: catalog, version: v2 }
  template:
    metadata:
      labels: { app: catalog, version: v2 }
      annotations:
        glassmesh/command: node services/catalog.mjs
    spec:
      serviceAccountName: catalog
      containers:
        - name: catalog
          image: example.com/shop/catalog
          env:
            - { name: VERSION, value: v2 }
          ports:
            - containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: prices
spec:
  selector:
    app: prices
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prices
spec:
  selector:
    matchLabels: { app: prices }
  template:
    metadata:
      labels: { app: prices }
      annotations:
        glassmesh/command: node services/prices.mjs
    spec:
      serviceAccountName: prices
      containers:
        - name: prices
          image: example.com/shop/prices
          ports:
            - containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: stock
spec:
  selector:
    app: stock
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stock
spec:
  selector:
    matchLabels: { app: stock }
  template:
    metadata:
      labels: { app: stock }
      annotations:
        glassmesh/command: node services/stock.mjs
    spec:
      serviceAccountName: stock
      containers:
        - name: stock
          image: example.com/shop/stock
          ports:
            - containerPort: 8080
