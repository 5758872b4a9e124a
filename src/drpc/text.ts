// The text of a request. What is not valid is refused, since a replacement character would give a wrong result.

import { MIMEType, TextDecoder } from 'node:util';
import { messageOf } from '../base/preview.js';
import { badRequest } from './errors.js';

const STRICT = { fatal: true, ignoreBOM: true };
const UTF8 = new TextDecoder('utf-8', STRICT);
/** Spares the usual requests a parse of their Content-Type. */
const OTHER_CHARSET = /charset=(?!utf-8$)/i;

export function textOf(body: Uint8Array, contentType = ''): string {
  try {
    if (!OTHER_CHARSET.test(contentType)) return UTF8.decode(body);
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? 'utf-8', STRICT).decode(body);
  } catch (error) {
    throw notText(error);
  }
}

export function segmentText(segment = ''): string {
  try {
    return segment.includes('%') ? decodeURIComponent(segment) : segment;
  } catch (error) {
    throw notText(error);
  }
}

function notText(error: unknown): Error {
  return badRequest(`The request is not valid text: ${messageOf(error)}`);
}
