// All that an adapter sees of Mixer. The built-in adapters are written against this too.
import type { Socket } from 'node:net';

/** A duration is a number of seconds. A time is a string in RFC 3339, and so is an address in its usual form. */
export type Value = string | number | boolean;
export type Values = Readonly<Record<string, Value>>;

interface Named {
  /** The instance's `NAME.KIND.NAMESPACE`. */
  readonly name: string;
}

export interface CheckNothing extends Named {
  readonly template: 'checknothing';
  readonly value?: undefined;
}

export interface ListEntry extends Named {
  readonly template: 'listentry';
  readonly value: Value;
}

export interface Quota extends Named {
  readonly template: 'quota';
  readonly dimensions: Values;
}

interface Monitored extends Named {
  readonly monitoredResourceType?: string;
  readonly monitoredResourceDimensions?: Values;
}

export interface Metric extends Monitored {
  readonly template: 'metric';
  readonly value: Value;
  readonly dimensions: Values;
}

export interface LogEntry extends Monitored {
  readonly template: 'logentry';
  readonly variables: Values;
  readonly timestamp?: string;
  readonly severity?: string;
}

export type Verdict =
  | {
      readonly allow: true;
      /** A header operation reads these as `ACTION.output.KEY`. */
      readonly output?: Readonly<Record<string, string>>;
    }
  | {
      readonly allow: false;
      /** The HTTP status, by default 403. */
      readonly status?: number;
      /** The body of the answer. */
      readonly message?: string;
    };

export interface Grant {
  readonly granted: boolean;
  /** It is handed to `release` when the request ends, perhaps in another replica. It must be hard to guess. */
  readonly lease?: string;
}

type Awaitable<Result> = Result | Promise<Result>;

/** An adapter with the parameters of one `handler` object. */
export interface Handler {
  /** If it throws, the request is refused with 503. */
  check?(instance: CheckNothing | ListEntry): Awaitable<Verdict>;
  /** If it throws, the request is admitted. */
  allocate?(instance: Quota, amount: number): Awaitable<Grant>;
  release?(lease: string): Awaitable<void>;
  /** It gets one batch at a time. */
  report?(instances: readonly (Metric | LogEntry)[]): Awaitable<void>;
  /** The object was changed or deleted, or no rule names it any more. */
  close?(): Awaitable<void>;
}

export interface Context {
  /** The handler's `NAME.KIND.NAMESPACE`. */
  readonly name: string;
  /** In milliseconds since 1970. */
  now(): number;
  /** Tells the operator, at the handler's line. */
  warn(message: string): void;
  /** Unlike Node's own, it reaches the Services of a mesh that `up` runs, and no link-local address. */
  connect(address: { readonly host: string; readonly port: number }): Promise<Socket>;
  /** The text at an http or https URL, reached in the same way. */
  download(url: string): Promise<string>;
}

/** The default export of a file that `--adapter` names. */
export interface Adapter<Params = Readonly<Record<string, unknown>>> {
  /** What a handler's `compiledAdapter` calls it. */
  readonly name: string;
  /** `params` are as the object's author wrote them. If it throws, it is tried again a few seconds later. */
  create(params: Params, context: Context): Awaitable<Handler>;
  /** Lines for Mixer's `/metrics`, in Prometheus' text format. */
  metrics?(): Awaitable<string>;
}
