import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LIGHT_JVM } from '../maven.js';

/** The one user of a test's broker. */
export const ACCOUNT = { username: 'tester', password: 'only-for-this-test' } as const;

/** A login with a token must be renewed this often. */
export const LOGIN_MS = 1500;

/** With no signature, which is what a broker takes by default. */
export function tokenFor(lifeSeconds: number): string {
  const parts = [{ alg: 'none' }, { sub: ACCOUNT.username, exp: Date.now() / 1000 + lifeSeconds }];
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
}

/** Makes a certificate for loopback. Gives it, and the properties of a listener that takes each mechanism over TLS. */
export async function makeSecurity(folder: string) {
  const { username, password } = ACCOUNT;
  const store = join(folder, 'broker.p12');
  const common = [...LIGHT_JVM.map((flag) => `-J${flag}`), '-keystore', store, '-storepass', password];
  const keytool = (...flags: string[]) => promisify(execFile)('keytool', [...common, ...flags]);
  await keytool('-genkeypair', '-keyalg', 'EC', '-dname', 'CN=broker', '-ext', 'san=ip:127.0.0.1');
  const { stdout: certificate } = await keytool('-exportcert', '-rfc');
  const modules = 'org.apache.kafka.common.security';
  const properties = {
    'ssl.keystore.type': 'PKCS12',
    'ssl.keystore.location': store,
    'ssl.keystore.password': password,
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
    'listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms': LOGIN_MS,
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `${modules}.plain.PlainLoginModule required user_${username}="${password}";`,
    'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': `${modules}.scram.ScramLoginModule required;`,
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${modules}.scram.ScramLoginModule required;`,
    'listener.name.sasl_ssl.oauthbearer.sasl.jaas.config': `${modules}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
  };
  return { certificate, properties };
}
