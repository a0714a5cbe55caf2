import { readFileSync } from 'node:fs';
import { GlassmeshError } from '../../base/error.ts';
import { parseHeader } from '../../inspect/trace/request.ts';
import { profileModel } from '../../local/profile/profile.ts';
import type { Model } from '../../local/sandbox/model.ts';
import { callOf, type Request } from '../../local/sandbox/request.ts';
import { cannotRead } from '../../sources/list-files.ts';
import { printJson, write } from '../output/output.ts';
import { progressLine } from '../output/progress.ts';
import { formatProfile } from './profile-text.ts';
import { diagnosticPrinter, envoyFor, loadVersions } from './prove-inputs.ts';
import type { ProveOptions } from './prove-options.ts';

interface ProfileOptions extends ProveOptions {
  readonly from?: string;
  readonly request?: string;
  readonly header?: string[];
  readonly data?: string;
  readonly filter?: string[];
  readonly proxy?: string;
  readonly output: 'text' | 'json';
}

function bodyOf(data: string): Buffer {
  try {
    return data.startsWith('@') ? readFileSync(data.slice(1)) : Buffer.from(data);
  } catch (error) {
    const { code, message } = cannotRead(data.slice(1), error);
    throw new GlassmeshError(code, message);
  }
}

function requestOf(
  model: Model,
  url: string | undefined,
  { from, request: method, header, data }: ProfileOptions,
): Request | undefined {
  if ((url ?? from ?? method ?? header ?? data) === undefined) return undefined;
  if (url === undefined || from === undefined) {
    throw new GlassmeshError('usage', 'a request of your own needs both --from and a URL', {
      help: 'try `--from ingress http://localhost/`, or leave all of it out',
    });
  }
  const headers = (header ?? []).map(parseHeader).map(([name, value]) => [name.replace(':authority', 'host'), value]);
  const request = {
    from: model.caller(from),
    url,
    method,
    headers: Object.fromEntries(headers),
    body: data === undefined ? undefined : bodyOf(data),
  };
  callOf(request);
  return request;
}

export async function run([url]: string[], options: ProfileOptions): Promise<number> {
  const { model, base } = await loadVersions(options);
  const request = requestOf(model, url, options);
  const filters = options.filter?.map((name) => model.filterNamed(name));
  const proxies = options.proxy === undefined ? undefined : model.proxiesNamed(options.proxy);
  const progress = progressLine();
  const profile = await profileModel(model, {
    envoy: await envoyFor(options),
    adapter: options.adapter,
    base,
    request,
    filters,
    proxies,
    seconds: options.duration,
    onProgress: progress.show,
    onDiagnostic: diagnosticPrinter(progress.clear),
  }).finally(progress.clear);
  await (options.output === 'json' ? printJson(profile) : write(formatProfile(profile)));
  return 0;
}
