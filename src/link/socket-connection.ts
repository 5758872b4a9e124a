import type { TransportSettings } from '../base/settings.js';
import { loadAddon } from './addon.js';
import type { Pump } from './addon-types.js';
import type { Connection, Hello } from './socket-types.js';

/** The pumps of the connections that are neither attached nor closed. */
const pumps = new WeakMap<Connection, Pump>();

export function createPump({ secret, batchBytes, heartbeatTimeoutMs }: TransportSettings, onChange: () => void): Pump {
  return new (loadAddon().Pump)(onChange, secret, batchBytes, Math.ceil(heartbeatTimeoutMs));
}

export function createConnection(pump: Pump, peer: Hello): Connection {
  const connection: Connection = {
    peer,
    close() {
      if (pumps.delete(connection)) pump.close();
    },
  };
  pumps.set(connection, pump);
  return connection;
}

/** The caller must close the pump. */
export function takePump(connection: Connection): Pump {
  const pump = pumps.get(connection);
  if (pump === undefined) throw new TypeError('This connection is closed, or attached already.');
  pumps.delete(connection);
  return pump;
}
