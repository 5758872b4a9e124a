name: words

config:
  greeting: "${greeting}"
  topology.environment:
    PYTHONPATH: "${ENV-PYTHON_LIBRARIES}"
  topology.message.timeout.secs: 120

includes:
  - file: numbers.yaml

components:
  - { id: key, className: org.apache.storm.tuple.Fields, constructorArgs: [[word]] }

spouts:
  - id: sentences
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[python3, sentences.py], [sentence]]

bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[node, split.cjs], [word]]
  - id: upper
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[ruby, upper.rb], [word]]
    parallelism: 2
  - id: measure
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, measure.py, "${serializer[0]}"]]
    configMethods:
      - { name: setNamedStream, args: [lengths, [word, float, integer, large]] }
      - { name: addComponentConfig, args: [topology.multilang.serializer, "${serializer[1]}"] }
  - id: count
    className: org.apache.storm.testing.TestWordCounter
    parallelism: 2
  - id: report
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, -m, streamparse.run, report.Report]]
    configMethods:
      - { name: addComponentConfig, args: [topology.tick.tuple.freq.secs, 1] }

streams:
  - { from: sentences, to: split, grouping: { type: LOCAL_OR_SHUFFLE } }
  - from: split
    to: upper
    grouping:
      type: CUSTOM
      customClass: { className: org.apache.storm.grouping.PartialKeyGrouping, constructorArgs: [{ ref: key }] }
  - { from: split, to: count, grouping: { type: FIELDS, args: [word] } }
  - { from: upper, to: measure, grouping: { type: SHUFFLE } }
  - { from: measure, to: report, grouping: { type: GLOBAL, streamId: lengths } }
  - { from: count, to: report, grouping: { type: ALL } }
