import storm


class Halve(storm.BasicBolt):
    failures = 0

    def process(self, tup):
        if tup.values[0] == 2 and self.failures < 2:
            self.failures += 1
            raise ValueError("not yet")
        storm.emit([tup.values[0] / 2])


Halve().run()
