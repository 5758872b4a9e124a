import { invalidOption } from '../base/option-rules.js';
import type { Fields } from '../codec/fields.js';
import type { Schema } from '../codec/schema.js';
import { parseChannelFields, schemaFor } from './fields.js';
import { type ChannelHandle, type ChannelOptions, createLayout, findReader, type Layout, layoutOf } from './handle.js';
import { ChannelReader, type Reader } from './reader.js';
import { openRingInlet, openRingOutlet } from './ring-ends.js';
import { ChannelWriter, type Writer } from './writer.js';

/** Typed tuples from some threads to others, through shared rings. */
export class Channel<const F extends Fields> {
  private readonly schema: Schema;
  private readonly layout: Layout;

  constructor(fields: F, options?: ChannelOptions) {
    this.schema = parseChannelFields(fields);
    this.layout = createLayout(this.schema, options);
  }

  /** A class cannot cross threads, so `flatbuffer` fields need `fields` again. */
  static open<F extends Fields>(handle: ChannelHandle<F>, fields?: F): Channel<F> {
    const layout = layoutOf(handle);
    return Object.assign(Object.create(Channel.prototype), { schema: schemaFor(layout.signature, fields), layout });
  }

  /** For `Channel.open` on another thread. */
  get handle(): ChannelHandle<F> {
    return this.layout as ChannelHandle<F>;
  }

  /** Takes one of the writers' places, for good. */
  writer(): Writer<F> {
    return new ChannelWriter(this.schema, this.layout.maxTupleBytes, openRingOutlet(this.layout));
  }

  /** Takes that reader's place, for good. A channel with one reader needs no name. */
  reader(name?: string): Reader<F> {
    const { readers } = this.layout;
    if (name === undefined && readers.length > 1) {
      throw invalidOption(`The channel has several readers, so name one, as in reader(${JSON.stringify(readers[0])})`);
    }
    return new ChannelReader(this.schema, openRingInlet(this.layout, findReader(readers, name ?? readers[0])));
  }
}
