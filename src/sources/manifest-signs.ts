// Tells by its name and text whether a file that was only found in a folder is meant as manifests. It may not even be YAML.
import { basename } from 'node:path';

/** A manifest with a mistake still has two of these. */
const KEYS = [/apiVersion\W{0,2}:/i, /\bkind\W{0,2}:/i, /\bmetadata\W{0,2}:/];
const TOP_LEVEL_KEYS = [/^apiVersion:/m, /^kind:/m, /^metadata:/m];
/** Also in UTF-16, and in the formats of Istio 0.1. */
const SURE_SIGNS =
  /apiVersion\W{1,9}\w{1,20}\.istio\.io|a\0p\0i\0V\0e\0r\0s\0i\0o\0n|^type: (route-rule|destination-policy|ingress-rule)|\baspects:/m;

/** Helm's settings often have a `kind` or an `apiVersion` of their own. */
const HELM_SETTINGS = /^(Chart|(.*[-_.])?values([-_.].*)?)\.(ya?ml|json)$/;

export function hasManifests(name: string, text: string): boolean {
  if (HELM_SETTINGS.test(basename(name))) return TOP_LEVEL_KEYS.every((key) => key.test(text));
  return KEYS.filter((key) => key.test(text)).length > 1 || SURE_SIGNS.test(text);
}
