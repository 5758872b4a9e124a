spouts:
  - id: numbers
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[node, numbers.cjs], [n]]

bolts:
  - id: halve
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, halve.py], [half]]

streams:
  - { from: numbers, to: halve, grouping: { type: NONE } }
  - { from: halve, to: report, grouping: { type: SHUFFLE } }
