// Writes generated/ from the Go modules in go.mod, and from the Envoy that `glassmesh up` would use: `npm run schemas`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { create, createFileRegistry, type DescEnum, type DescMessage, toBinary } from '@bufbuild/protobuf';
import { nestedTypes } from '@bufbuild/protobuf/reflect';
import {
  EnumValueDescriptorProtoSchema,
  type FileDescriptorProto,
  FileDescriptorSetSchema,
} from '@bufbuild/protobuf/wkt';
import { findEnvoy } from '../../src/agent/find-envoy.ts';
import { crdsModule } from './crds.ts';
import { declarations } from './declarations.ts';
import { downloadModules, readDescriptors, withImports } from './go-descriptors.ts';
import { type IsNewer, tablesModule } from './tables.ts';

const here = dirname(fileURLToPath(import.meta.url));
const HEADER = '// Written by scripts/schemas. Do not edit. NOTICE names the sources and their licences.\n';

function write(path: string, content: string | Uint8Array): void {
  const file = join(here, '../../generated', path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? HEADER + content : content);
}

const modules = downloadModules(here);
const istioFolder = modules.get('istio.io/api') as string;
const istioFiles = readDescriptors(istioFolder);
const otherFiles = [...modules.values()].filter((folder) => folder !== istioFolder).flatMap(readDescriptors);
const allFiles = [...otherFiles, ...istioFiles];

/** The types that `roots` declare and all that their fields lead to, with the files that hold them. */
function schemaOf(roots: readonly FileDescriptorProto[], available: readonly FileDescriptorProto[]) {
  const set = create(FileDescriptorSetSchema, { file: withImports(roots, available) });
  const registry = createFileRegistry(set);
  const types = new Set<DescMessage | DescEnum>();
  for (const root of roots) {
    for (const type of nestedTypes(registry.getFile(root.name) as never)) {
      if (type.kind === 'message' || type.kind === 'enum') types.add(type);
    }
  }
  for (const type of types) {
    for (const field of type.kind === 'message' ? type.fields : []) {
      const target = field.message ?? field.enum;
      if (target) types.add(target);
    }
  }
  return { set, registry, types: [...types].sort((a, b) => (a.typeName < b.typeName ? -1 : 1)) };
}

/** What an `@type` in a proxy's config may name. */
function proxyRoots(files: readonly FileDescriptorProto[]): FileDescriptorProto[] {
  const istioOwn = istioFiles.filter(({ name }) => name.startsWith('envoy/'));
  const wanted = /\/v3(alpha)?\/|^udpa\/type\/|^google\/protobuf\/(any|duration|empty|struct|timestamp|wrappers)\./;
  // contrib repeats some of Istio's own extensions under the same names.
  const repeatsIstio = (file: FileDescriptorProto): boolean => istioOwn.some((own) => own.package === file.package);
  return [...files.filter((file) => wanted.test(file.name) && !repeatsIstio(file)), ...istioOwn];
}

function newerThanIstiod(): IsNewer {
  const own = [...downloadModules(join(here, 'istiod-1.29')).values()].flatMap(readDescriptors);
  const files = [...allFiles.filter(({ name }) => !/^(contrib\/)?envoy\//.test(name)), ...own];
  const { registry } = schemaOf(proxyRoots(files), [...files, ...istioFiles]);
  return (typeName, member) => {
    const members = registry.getMessage(typeName)?.fields ?? registry.getEnum(typeName)?.values;
    return member === undefined ? !members : members?.every(({ name }) => name !== member) === true;
  };
}

const envoy = schemaOf(proxyRoots(otherFiles), allFiles);
write('envoy/tables.ts', tablesModule(envoy.registry, envoy.types, newerThanIstiod()));
write('envoy/types.d.ts', declarations(envoy.types));
write('envoy/descriptors.binpb.gz', gzipSync(toBinary(FileDescriptorSetSchema, envoy.set)));

// glassmesh has this operation of Istio 1.31 as well. The CRD schemas stay as they are.
istioFiles
  .find(({ name }) => name === 'networking/v1alpha3/envoy_filter.proto')
  ?.messageType.find(({ name }) => name === 'EnvoyFilter')
  ?.nestedType.find(({ name }) => name === 'Patch')
  ?.enumType.find(({ name }) => name === 'Operation')
  ?.value.push(create(EnumValueDescriptorProtoSchema, { name: 'MERGE_AND_REPLACE_LIST', number: 8 }));

const istio = schemaOf(
  istioFiles.filter(({ name }) => !/^(envoy|mcp)\//.test(name)),
  allFiles,
);
write('istio-1.29/tables.ts', tablesModule(istio.registry, istio.types));
write('istio-1.29/types.d.ts', declarations(istio.types));
write('istio-1.29/crds.ts', crdsModule(join(istioFolder, 'kubernetes/customresourcedefinitions.gen.yaml')));

// With its service, so that a client of the certificate service can be built from Istio's own definition.
const ca = schemaOf(
  istioFiles.filter(({ name }) => name === 'security/v1alpha1/ca.proto'),
  allFiles,
);
write('istio-1.29/ca.binpb.gz', gzipSync(toBinary(FileDescriptorSetSchema, ca.set)));

// This talks to Envoy, and so has to be loaded once the tables are there.
const { stockExtensionsModule } = await import('./stock-extensions.ts');
write('envoy/stock-extensions.ts', await stockExtensionsModule(await findEnvoy({ log: console.error })));
