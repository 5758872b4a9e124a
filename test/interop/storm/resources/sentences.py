import storm

SENTENCES = ["the cow", "the flaky moon", "a brittle cow"]
FIRST_ID = 2**62 + 1


class Sentences(storm.Spout):
    sent = 0

    def nextTuple(self):
        if self.sent < len(SENTENCES):
            storm.emit([SENTENCES[self.sent]], id=FIRST_ID + self.sent)
            self.sent += 1

    def ack(self, id):
        storm.log(f"result 'sentences' ack {id}")

    def fail(self, id):
        storm.log(f"result 'sentences' fail {id}")
        storm.emit([SENTENCES[id - FIRST_ID]], id=id)


Sentences().run()
