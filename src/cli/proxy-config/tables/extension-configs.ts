import type { SectionOf } from './section.ts';

export const extensionConfigSection: SectionOf = ({ extensionConfigs }) => ({
  resources: extensionConfigs,
  header: ['ECDS NAME', 'TYPE'],
  rows: extensionConfigs.map(({ name = '', typedConfig }) => [name, typedConfig?.['@type'] ?? '']),
});
