// A test as it is written. `format.ts` checks a file against this.
type Scalar = string | number | boolean;

export interface TextConditions {
  readonly exact?: Scalar;
  readonly prefix?: string;
  readonly suffix?: string;
  readonly contains?: string;
  readonly lacks?: string;
  readonly regex?: string;
  readonly absent?: boolean;
}

export type TextSpec = Scalar | TextConditions;
export type CountSpec = number | { readonly atLeast?: number; readonly atMost?: number };

export interface BodySpec {
  readonly body?: string;
  readonly bodyBase64?: string;
}

export interface RequestSpec extends BodySpec {
  readonly from: string;
  readonly url: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, Scalar>>;
  readonly http2?: boolean;
  readonly timeout?: string;
  readonly repeat?: number;
  readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
}

export interface BackendSpec extends BodySpec {
  readonly status?: number;
  readonly grpcStatus?: number;
  readonly headers?: Readonly<Record<string, Scalar>>;
  readonly delay?: string;
  readonly fail?: 'hang' | 'reset';
  readonly times?: number;
}

/** What a request and an answer both have. */
export interface MessageSpec {
  readonly headers?: Readonly<Record<string, TextSpec>>;
  readonly body?: TextSpec;
  readonly bodyBase64?: string;
  readonly json?: unknown;
}

export interface ReceivedSpec extends MessageSpec {
  readonly pod?: string;
  readonly count?: CountSpec;
  readonly method?: TextSpec;
  readonly path?: TextSpec;
}

type FilterSpec = string | { readonly filter: string; readonly proxy?: string };

export interface ExpectSpec extends MessageSpec {
  readonly status?: number;
  readonly grpcStatus?: number;
  readonly failure?: 'timeout' | 'closed';
  readonly took?: { readonly under?: string; readonly over?: string };
  readonly pod?: string | readonly string[];
  readonly split?: Readonly<Record<string, number>>;
  readonly tolerance?: number;
  readonly received?: ReceivedSpec | readonly ReceivedSpec[];
  readonly ran?: readonly FilterSpec[];
  readonly notRan?: readonly FilterSpec[];
  readonly counters?: readonly { readonly name: string; readonly proxy?: string; readonly rose?: CountSpec }[];
  readonly logs?: readonly (Pick<TextConditions, 'contains' | 'regex' | 'absent'> & { readonly proxy?: string })[];
  readonly luaErrors?: CountSpec;
}

export interface ConfigSpec {
  readonly patch?: string;
  readonly index?: number;
  readonly appliesTo?: readonly string[];
  readonly filter?: string;
  readonly before?: string;
  readonly after?: string;
  readonly field?: string;
  readonly is?: unknown;
  readonly absent?: boolean;
  readonly baseline?: string;
  readonly only?: readonly string[];
  readonly except?: readonly string[];
  readonly proxy?: string;
  readonly listener?: string;
  readonly route?: Scalar;
  readonly cluster?: string;
}

export interface CostSpec {
  readonly filter?: string;
  readonly proxy?: string;
  readonly cpu?: string;
  readonly p50?: string;
  readonly p99?: string;
  readonly memory?: string;
}

export interface TestSpec {
  readonly name: string;
  readonly config?: readonly ConfigSpec[];
  readonly backends?: Readonly<Record<string, BackendSpec>>;
  readonly request?: RequestSpec;
  readonly expect?: ExpectSpec;
  readonly cost?: CostSpec;
}
