const storm = require('./storm');

class Split extends storm.BasicBolt {
  hasFailed = false;

  process({ id, values: [sentence] }, done) {
    if (sentence.includes('flaky') && !this.hasFailed) {
      this.hasFailed = true;
      return done(new Error('flaky'));
    }
    for (const word of sentence.split(' ')) {
      this.emit({ tuple: [word], anchorTupleId: id }, (tasks) => this.log(`result 'split' ${word} ${tasks.length}`));
    }
    done();
  }
}

new Split().run();
