import { any } from '../envoy/any.ts';
import type { Envoy } from '../envoy/types.ts';

export const PRESERVE_HEADER_CASE: Envoy<'envoy.config.core.v3.Http1ProtocolOptions'> = {
  headerKeyFormat: {
    statefulFormatter: {
      name: 'preserve_case',
      typedConfig: any('envoy.extensions.http.header_formatters.preserve_case.v3.PreserveCaseFormatterConfig', {}),
    },
  },
};
