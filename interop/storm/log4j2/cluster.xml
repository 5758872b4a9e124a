<!-- For daemons and clients. Their standard output is kept for answers. -->
<Configuration>
  <Appenders>
    <Console name="out" target="SYSTEM_ERR"><PatternLayout pattern="%d{ABSOLUTE} %p %c{1} %m%n"/></Console>
  </Appenders>
  <Loggers>
    <Root level="warn"><AppenderRef ref="out"/></Root>
  </Loggers>
</Configuration>
