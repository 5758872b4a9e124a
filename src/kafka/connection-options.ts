// The options that the spout and the bolt share.

import type { ConnectionOptions } from 'node:tls';
import { custom, literal } from 'zod/mini';
import { isRecord } from '../base/is-record.js';
import { checkGroup, checkValue, invalidOption, type Rule } from '../base/option-rules.js';
import { parseAddress } from '../base/peer-options.js';
import type { Address } from '../base/settings.js';

/** A function is called for each new connection, and to renew a login. */
type Credential = string | (() => string | Promise<string>);

export type KafkaSasl =
  | { mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512'; username: Credential; password: Credential }
  | { mechanism: 'OAUTHBEARER'; token: Credential; oauthBearerExtensions?: Record<string, string> };

export interface KafkaConnection {
  /** Where to find the cluster: 'host:port', several with commas between them, or an array. */
  brokers: string | readonly string[];
  /** Default 'waterspout'. */
  clientId?: string;
  /** `true`, or the options of `tls.connect`. With PLAIN or OAUTHBEARER it must be given, if only as `false`. */
  tls?: boolean | ConnectionOptions;
  sasl?: KafkaSasl;
}

const TOPIC = /^[\w.-]{1,249}$/;

export const rule = (expected: string, accepts: (value: unknown) => boolean): Rule => ({
  schema: custom(accepts),
  expected,
});
export const oneOf = (...words: string[]): Rule => ({
  schema: literal(words),
  expected: `one of ${words.map((word) => `'${word}'`).join(', ')}`,
});
const secret = (shown: Rule): Rule => ({ ...shown, isSecret: true });

export const NAME = rule('a string that is not empty', (name) => typeof name === 'string' && name !== '');
export const FLAG = rule('true or false', (flag) => typeof flag === 'boolean');
/** The engine checks it, with the rest of the definition. */
export const PASSED_ON = rule('anything', () => true);
export const TOPIC_NAME = "a topic's name, of letters, digits, dots, dashes and underscores";

const CREDENTIAL = secret(
  rule('a string, or a function that gives one', (given) => typeof given === 'string' || typeof given === 'function'),
);

const SASL_RULES = {
  mechanism: oneOf('PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'),
  username: CREDENTIAL,
  password: CREDENTIAL,
  token: CREDENTIAL,
  oauthBearerExtensions: secret(rule('an object of strings', isRecord)),
};

const CONNECTION_RULES: Readonly<Record<keyof KafkaConnection, Rule>> = {
  // A URL given here could hold a password.
  brokers: secret(rule("one or more addresses, each 'host:port'", (brokers) => addressesIn(brokers).length > 0)),
  clientId: NAME,
  tls: secret(rule('true, or the options of tls.connect', (tls) => typeof tls === 'boolean' || isRecord(tls))),
  sasl: secret(rule('an object with a mechanism and its credentials', isRecord)),
};

export function isTopicName(name: unknown): name is string {
  return typeof name === 'string' && TOPIC.test(name);
}

/** Empty if any of them is malformed. */
export function addressesIn(brokers: unknown): Address[] {
  const texts = [brokers].flat().flatMap((text) => (typeof text === 'string' ? text.split(',') : ['']));
  const addresses = texts.map(parseAddress);
  return addresses.every((address) => address !== null) ? addresses : [];
}

/** `maker` is the function that was given the options. */
export function checkOptions<Options extends KafkaConnection>(
  maker: string,
  options: Options,
  ownRules: Readonly<Record<Exclude<keyof Options, keyof KafkaConnection>, Rule>>,
  required: readonly (keyof Options & string)[],
): void {
  const where = ` of ${maker}`;
  if (!isRecord(options)) throw invalidOption(`${maker} takes an object with brokers, ${required.join(', ')}`);
  const rules: Readonly<Record<string, Rule>> = { ...CONNECTION_RULES, ...ownRules };
  checkGroup(rules, options, null, where);
  for (const name of ['brokers', ...required]) checkValue(rules[name], options[name], `${name}${where}`);
  if (options.sasl === undefined) return;
  const sasl = checkGroup<Record<keyof typeof SASL_RULES, unknown>>(SASL_RULES, options.sasl, 'sasl', where);
  const credentials = sasl.mechanism === 'OAUTHBEARER' ? (['token'] as const) : (['username', 'password'] as const);
  for (const name of ['mechanism', ...credentials] as const) {
    checkValue(SASL_RULES[name], sasl[name], `sasl.${name}${where}`);
  }
  if (options.tls === undefined && (sasl.mechanism === 'PLAIN' || sasl.mechanism === 'OAUTHBEARER')) {
    throw invalidOption(
      `With ${sasl.mechanism} and no tls, ${maker} would send its secret as clear text. Set tls: true, or tls: false to allow that`,
    );
  }
}
