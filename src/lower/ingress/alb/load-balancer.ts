const SERVICE = 'service.beta.kubernetes.io/aws-load-balancer-';

/** The annotations that describe the load balancer, each with the one that says the same on the gateway's Service. */
export const SERVICE_SETTINGS = {
  scheme: `${SERVICE}scheme`,
  'target-type': `${SERVICE}nlb-target-type`,
  'load-balancer-name': `${SERVICE}name`,
  subnets: `${SERVICE}subnets`,
  tags: `${SERVICE}additional-resource-tags`,
  'ip-address-type': `${SERVICE}ip-address-type`,
  'target-node-labels': `${SERVICE}target-node-labels`,
  'security-groups': `${SERVICE}security-groups`,
  'security-group-prefix-lists': `${SERVICE}security-group-prefix-lists`,
  'manage-backend-security-group-rules': `${SERVICE}manage-backend-security-group-rules`,
} as const;
