// A skewed stream that is the same in every run: the tag of the moment is on a quarter of all posts.

export const MINUTES = 8;

const POSTS_PER_MINUTE = 20_000;
const TAGS = 'rain wind hail snow fog frost sleet thunder drizzle gale mist dew flood drought haze'.split(' ');
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** The tags of one minute's posts. Every third minute, another tag takes the lead. */
export function* tagsOf(minute: number): Generator<string> {
  for (let post = 0; post < POSTS_PER_MINUTE; post++) {
    const rank = Math.floor((TAGS.length + 1) ** ((post * GOLDEN_RATIO) % 1)) - 1;
    yield TAGS[(rank + Math.floor(minute / 3)) % TAGS.length];
  }
}
