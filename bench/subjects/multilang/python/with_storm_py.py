import storm


class Split(storm.BasicBolt):
    def process(self, tup):
        for word in tup.values[1].split(" "):
            storm.emit([tup.values[0], word])


Split().run()
