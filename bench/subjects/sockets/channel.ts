// Samples through `connect` and `listen`.

import { connect } from 'waterspout/channel';
import { offerAll } from '../channel/offer-all.js';
import { SAMPLE_FIELDS } from '../shared/samples.js';
import { addressOf, listenOnce } from './listen-once.js';
import { measureSamples, type SocketParams, sendingTime } from './two-processes.js';

export const measure = measureSamples<SocketParams>({
  receive: (params, tally) => listenOnce(SAMPLE_FIELDS, params, (sample) => tally.add(sample)),
  send: async (params, _port, sampleOf) =>
    offerAll(await connect(SAMPLE_FIELDS, addressOf(params)), sampleOf, sendingTime(params)),
});
