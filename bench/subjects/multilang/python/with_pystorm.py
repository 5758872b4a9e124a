from pystorm import Bolt


class Split(Bolt):
    def process(self, tup):
        for word in tup.values.text.split(" "):
            self.emit([tup.values.id, word])


Split().run()
