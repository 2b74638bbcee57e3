TESTS += test-oldest-newest

# Each is a line of Spark and a JDK.
MATRIX ?= 3.5:8 3.5:11 3.5:17 4.0:17 4.0:21 4.1:17 4.1:21 4.2:17 4.2:21 4.3:17 4.3:21
MATRIX_LINES = $(sort $(foreach pair,$(MATRIX),$(firstword $(subst :, ,$(pair)))))
MATRIX_SUITES ?= SqlFileSuite SqlCasesSuite SparkSqlTestsSuite FunctionsSuite RandomQuerySuite NumberSuite \
	TpchSuite AdaptiveSuite JoinSuite BroadcastSuite PartitionPruningSuite OrderingSuite AggregateBufferSuite
MATRIX_CASES ?= test_streaming test_sources

.PHONY: test-matrix test-arm64-sql

test-matrix: executor jar $(MATRIX_LINES:%=dist/jars/bellows-spark-%.jar) $(MATRIX_LINES:%=spark/target/%/scalatest)
	SUITES='$(MATRIX_SUITES)' spark/matrix $(MATRIX)
	$(if $(MATRIX_CASES),for line in $(MATRIX_LINES); do $(MAKE) test-pyspark LINE=$$line CASES='$(MATRIX_CASES)'; done)

test-oldest-newest:
	SQL_FILES='(releases|callbacks|exchanges|parquet-types|schema-case|joins).sql.*' ADAPTIVE=on \
	$(MAKE) test-matrix MATRIX='3.5:8 4.3:21' MATRIX_SUITES='SqlFileSuite TpchSuite' MATRIX_CASES=

# The engine for arm64 runs under QEMU, beside this machine's Spark.
test-arm64-sql: need-go
	@tools/need qemu-aarch64 aarch64-linux-gnu-gcc
	$(ARM64) go build -o dist/test/arm64-executor ./cmd/executor
	printf '%s\n' '#!/bin/sh' 'exec qemu-aarch64 -L /usr/aarch64-linux-gnu "$${0%.sh}" "$$@"' | install /dev/stdin dist/test/arm64-executor.sh
	OTHER_ENGINE="$$PWD/dist/test/arm64-executor.sh" JAVA_TOOL_OPTIONS=-Dbellows.quick=true \
	$(MAKE) test-matrix MATRIX=4.1:17 MATRIX_SUITES='TpchSuite SqlFileSuite' MATRIX_CASES=

spark/target/%/scalatest: spark/target/%/bellows-spark.jar $(shell find spark/src/test/portable spark/src/test/resources)
	$(MAVEN) --quiet -Dline=$* process-test-resources build-helper:add-test-source@portable-tests scala:testCompile \
	  dependency:copy-dependencies -DincludeGroupIds=org.scalatest,org.scalactic -DoutputDirectory=target/$*/scalatest
	touch $@
