import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LIGHT_JVM } from '../maven.js';

/** The one user of a test's broker. */
export const ACCOUNT = { username: 'tester', password: 'only-for-this-test' } as const;

/** Makes a certificate for loopback. Gives it, and the properties of a listener that takes PLAIN and SCRAM over TLS. */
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
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256',
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `${modules}.plain.PlainLoginModule required user_${username}="${password}";`,
    'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': `${modules}.scram.ScramLoginModule required;`,
  };
  return { certificate, properties };
}
