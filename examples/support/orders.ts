const REGIONS = ['eu', 'us', 'asia'];

/** Throws unless the value is an order in JSON, with a region that we serve. */
export function regionOf(value: Buffer | null): string {
  const region = JSON.parse(String(value))?.region;
  if (!REGIONS.includes(region)) throw new Error(`the order's region is not one of ${REGIONS.join(', ')}`);
  return region;
}
