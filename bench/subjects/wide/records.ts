// What the readers of the file of records do with it.

export type Reading = 'lines' | 'jsonLines';

export interface Sale {
  readonly shop: string;
  readonly note: string;
  readonly cents: number;
}

export const weighSale = ({ shop, note, cents }: Sale): number => shop.length + note.length + cents;
