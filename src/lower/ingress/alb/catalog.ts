import type { Row } from '../catalog.ts';

const OFF = /^(false|none|)$/i;

// biome-ignore format: a row to a line
export const ALB_CATALOG: readonly Row[] = [
  ['group.name group.order', 'works', "A group's rules are tried by order, then by namespace and name. The first that matches wins, however short."],
  ['scheme', 'works', "`internal` if absent. On a cluster, only a gateway marked internal serves that. `migrate` writes it on the gateway's Service."],
  ['target-type load-balancer-name subnets tags ip-address-type target-node-labels manage-backend-security-group-rules', 'works', "`migrate` writes it on the gateway's Service. The gateway itself always sends to pods."],
  ['security-groups security-group-prefix-lists', 'works', "`migrate` writes it on the gateway's Service. The group refuses traffic until that Service has it."],
  ['listen-ports', 'works', "The rules apply on these ports of the gateway's Service."],
  ['inbound-cidrs', 'works', 'For the whole group. Other clients get 403.'],
  ['ssl-redirect', 'works', "The group's HTTP ports redirect to this one with 301."],
  ['backend-protocol backend-protocol-version', 'works', "HTTP or HTTPS, over HTTP/1.1 or HTTP/2. A Service's own annotation wins."],
  ['healthcheck-path healthcheck-interval-seconds healthcheck-timeout-seconds healthy-threshold-count unhealthy-threshold-count success-codes healthcheck-port healthcheck-protocol', 'works', 'Any of these turns on checks, on the traffic port and in its protocol. If no endpoint is healthy, all get requests.'],
  ['target-group-attributes', 'works', '`stickiness.enabled` and the duration of its cookie. The other attributes have no meaning here.'],
  ['actions.*', 'works', '`fixed-response`, `redirect`, and `forward` to Services, with weights and stickiness.'],
  ['conditions.*', 'works', 'On host, path, header, method, query and IPv4 source.'],
  ['use-regex-path-match', 'works', 'An ImplementationSpecific path is an RE2 regex, after its first `/`.'],

  ['customer-owned-ipv4-pool ipam-ipv4-pool-id minimum-load-balancer-capacity multi-cluster-target-group target-control-port.*', 'no-meaning', 'No ALB or target group is made.'],
  [`enable-frontend-nlb frontend-nlb-scheme frontend-nlb-subnets frontend-nlb-tags frontend-nlb-attributes frontend-nlb-eip-allocations frontend-nlb-listener-port-mapping
    frontend-nlb-healthcheck-port frontend-nlb-healthcheck-protocol frontend-nlb-healthcheck-path frontend-nlb-healthcheck-interval-seconds frontend-nlb-healthcheck-timeout-seconds
    frontend-nlb-healthcheck-healthy-threshold-count frontend-nlb-healthcheck-unhealthy-threshold-count frontend-nlb-healthcheck-success-codes`, 'no-meaning', "The gateway's Service is the network load balancer."],
  ['auth-idp-cognito auth-idp-oidc auth-on-unauthenticated-request auth-scope auth-session-cookie auth-session-timeout', 'no-meaning', 'It counts only with auth-type.'],

  ['certificate-arn create-acm-cert acm-pca-arn', 'rewrite', 'Put the certificate in a Secret, and name that in `spec.tls`. Until then the Secret `INGRESS-tls` is used.'],
  ['ssl-policy', 'rewrite', 'Use the mesh setting `tlsDefaults`.'],
  ['load-balancer-attributes listener-attributes.*', 'rewrite', "Use a Telemetry for access logs, a VirtualService for headers, and the gateway Service's annotations for the rest."],
  ['shield-advanced-protection', 'rewrite', "Turn Shield on for the gateway's load balancer, in AWS.", OFF],

  ['transforms.*', 'refuses', "Use a VirtualService's `rewrite`, or ingress-nginx's rewrite-target and upstream-vhost."],
  ['auth-type', 'refuses', "Run a sign-in proxy, and ask it with ingress-nginx's auth-url or a CUSTOM AuthorizationPolicy.", OFF],
  ['jwt-validation', 'refuses', 'Use a RequestAuthentication with an AuthorizationPolicy, then remove it.'],
  ['mutual-authentication', 'refuses', "Put the CA in a Secret, and use ingress-nginx's auth-tls-secret or a Gateway in MUTUAL mode.", /^(?!.*(verify|passthrough)).*"off"/is],
  ['waf-acl-id wafv2-acl-arn wafv2-acl-name', 'refuses', 'Keep an ALB or CloudFront with that firewall in front of the gateway, then remove it.', OFF],
  ['frontend-nlb-security-groups', 'refuses', "Put the groups on the gateway's Service, then remove it."],
];
