import sys

from pystorm import Bolt


class Measure(Bolt):
    exit_on_exception = False
    has_failed = False

    def process(self, tup):
        word = tup.values.word
        if word == "BRITTLE" and not self.has_failed:
            self.has_failed = True
            raise ValueError(word)
        self.emit([word, float(len(word)), len(word), 2**63 - 1], stream="lengths")


Measure(serializer=sys.argv[1]).run()
