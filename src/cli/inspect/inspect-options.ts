import type { Command } from 'commander';
import { countFromOne, outputOption, PROXY, repeated, serverOption, targetOption, withInput } from '../options.ts';

export function withExplainOptions(command: Command): Command {
  return withInput(command)
    .argument('[object]', "[KIND/][NAMESPACE/]NAME, or a finding's code; every EnvoyFilter if left out")
    .option('--proxy <proxy>', 'only on this proxy')
    .addOption(outputOption('text', 'json'));
}

export function withBlameOptions(command: Command): Command {
  return withInput(command)
    .argument('<proxy>', PROXY)
    .argument('[type]', 'listener, route, cluster, endpoint, ecds or all')
    .argument('[name]', "a resource's name, or a part of it")
    .option('--field <text>', 'only fields whose path contains this')
    .option('--object <object>', 'only fields that this object made, such as vs/reviews')
    .option('--no-defaults', 'only fields that some input made')
    .addOption(outputOption('text', 'json'));
}

export function withDescribeOptions(command: Command): Command {
  return withInput(command)
    .argument('[proxy...]', `${PROXY}; every EnvoyFilter of the mesh if left out`)
    .addOption(outputOption('text', 'json'));
}

export function withHistoryOptions(command: Command): Command {
  return command
    .argument('[object]', 'only changes to objects whose id contains this')
    .addOption(serverOption().makeOptionMandatory())
    .option('--limit <count>', 'how many changes to show; the server keeps 100', countFromOne, 10)
    .addOption(outputOption('text', 'json'));
}

export function withSchemaOptions(command: Command): Command {
  return command
    .argument('[type]', "a type's name or its end, a kind, an applyTo or a filter's name, and then any fields")
    .option('--json-schema', "print a JSON Schema of Istio's kinds and of patch values, for editors")
    .addOption(targetOption())
    .addOption(outputOption('text', 'json'));
}

export function withTraceOptions(command: Command): Command {
  return withInput(command)
    .argument('<url>', 'http://HOST[:PORT]/PATH, https://HOST[:PORT]/PATH or tcp://HOST:PORT')
    .option('--from <proxy>', 'the pod that makes the request, or `ingress` for one from outside')
    .option('-X, --request <method>', 'the HTTP method (default: GET)')
    .option('-H, --header <header>', "a header, as 'name: value'; repeatable", repeated)
    .addOption(outputOption('text', 'json'));
}
