const storm = require('./storm');

class Numbers extends storm.Spout {
  waiting = [1, 2, 3];

  activate(done) {
    done();
  }

  deactivate(done) {
    done();
  }

  nextTuple(done) {
    const n = this.waiting.shift();
    if (n === undefined) setTimeout(done, 20);
    else this.emit({ tuple: [n], id: `n${n}` }, done);
  }

  ack(id, done) {
    this.log(`result 'numbers' ack ${id}`);
    done();
  }

  fail(id, done) {
    this.log(`result 'numbers' fail ${id}`);
    this.waiting.push(Number(id.slice(1)));
    done();
  }
}

new Numbers().run();
