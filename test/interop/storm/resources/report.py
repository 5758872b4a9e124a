from streamparse import Bolt


class Report(Bolt):
    has_ticked = False

    def process(self, tup):
        self.log(f"result '{tup.component}' {tup.stream} {dict(tup.values._asdict())}")

    def process_tick(self, tup):
        if not self.has_ticked:
            self.log(f"result 'tick' {tup.task} {tup.values} {self.storm_conf['greeting']}")
        self.has_ticked = True
