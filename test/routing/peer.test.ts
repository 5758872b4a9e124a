import { expect, test, vi } from 'vitest';
import { Notice } from '../../src/ack/notice.js';
import { Peer } from '../../src/routing/peer.js';

test('the first grant is written at once, and so is a large one, but a hundred small ones share a write', () => {
  const lane = () => ({ sender: { send: vi.fn(), flush() {} } });
  const link = { control: lane(), data: lane(), transmit: vi.fn() };
  const wake = vi.fn();
  const peer = new Peer(1, link, wake, () => {});
  const grant = (task, bytes = 128) => peer.notify(Notice.grant, task, bytes, 3, 0, 0);

  grant(0);
  expect(link.transmit).toHaveBeenCalledTimes(1);
  wake.mockClear();
  for (let task = 1; task <= 100; task++) grant(task);
  expect(link.transmit).toHaveBeenCalledTimes(1);
  expect(link.control.sender.send).toHaveBeenCalledTimes(101);
  expect(wake).toHaveBeenCalled();

  grant(0, 65_536);
  expect(link.transmit).toHaveBeenCalledTimes(2);
  peer.flush();
  grant(0);
  expect(link.transmit).toHaveBeenCalledTimes(4);
});
