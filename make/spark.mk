TESTS += test-spark test-pyspark
LINTS += lint-spark

SPARKS ?= 3.5 4.0 4.1 4.2 4.3
ENGINE_ARCHES ?= $(shell go env GOARCH)
ENGINES = $(ENGINE_ARCHES:%=engine/linux-%/bellows-executor)

.PHONY: jar jars wrong-executor need-maven format-spark

MAVEN := MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC $${MAVEN_OPTS:-}" mvn --batch-mode --no-transfer-progress --file spark/pom.xml

# The tests' workers write into SPARK_HOME, so they get their own.
TEST_SPARK_HOME := spark/target/spark-home

need-maven:
	@tools/need java mvn

# Most rules need only the line that the engine's answers come from.
jar: dist/jars/bellows-spark.jar dist/jars/bellows-loader.jar

jars: jar $(SPARKS:%=dist/jars/bellows-spark-%.jar)

# The folders are listed too, so that removing a source rebuilds the jar, with none of the old classes.
.PRECIOUS: spark/target/%/bellows-spark.jar
spark/target/%/bellows-spark.jar: spark/pom.xml $(wildcard proto/*.proto) $(shell find spark/src/main spark/src/shims) | need-maven
	rm -rf $(@D)/classes $(@D)/generated-sources
	$(MAVEN) --quiet package -Dline=$* -Dmaven.test.skip -DskipTests

# It changes only when an engine does, so that the jars otherwise stay as they are.
dist/engine/digests: need-go
	for arch in $(ENGINE_ARCHES); do \
	  GOFLAGS="'-ldflags=-s -w' $$(go env GOFLAGS)" CGO_ENABLED=0 GOOS=linux GOARCH=$$arch \
	  go build -o dist/engine/linux-$$arch/bellows-executor ./cmd/executor; \
	done
	digests="$$(cd dist; sha256sum $(ENGINES))"; cmp --silent $@ <<<"$$digests" || echo "$$digests" >$@

dist/jars/bellows-spark-%.jar: spark/target/%/bellows-spark.jar dist/engine/digests
	install -D -m 644 $< $@.new
	cd dist; jar --update --date=2026-01-01T00:00:00Z --file ../$@.new $(ENGINES)
	mv $@.new $@

dist/jars/bellows-spark.jar: dist/jars/bellows-spark-4.1.jar
	ln -sf $(<F) $@

dist/jars/bellows-loader.jar: spark/target/4.1/bellows-spark.jar
	install -D -m 644 $(<D)/bellows-spark-loader.jar $@

# An engine with wrong kernels, which spark.bellows.verify must catch.
wrong-executor: need-go
	CGO_ENABLED=0 go build -overlay cmd/executor/testdata/overlay.json -o dist/test/wrong-executor ./cmd/executor

# SUITES=dev.bellows.spark.FaultSuite runs one suite, and SUITES='dev.bellows.spark.SqlFileSuite casts' some of its tests.
test-spark: executor wrong-executor jar gpu-emulator need-maven
	mkdir -p $(TEST_SPARK_HOME)
	spark="$$(tools/fetch spark)"; ln -sfn "$$spark/pyspark/jars" $(TEST_SPARK_HOME)/jars
	SPARK_HOME="$$PWD/$(TEST_SPARK_HOME)" $(MAVEN) --quiet test $${SUITES:+"-Dsuites=$$SUITES"} 2>&1 \
	| grep --line-buffered -v '^bellows-executor: started'

# CASES=test_frames.GroupTest runs some of the tests. Those of streams and sources also suit another LINE of Spark.
LINE ?= 4.1
test-pyspark: executor jar dist/jars/bellows-spark-$(LINE).jar gpu-emulator
	spark="$$(tools/fetch $(patsubst %-4.1,%,spark-$(LINE)))"; pandas="$$(tools/fetch pandas)"; \
	cd spark/src/test/python; PYTHONPATH="$$pandas:$$spark:$$(echo "$$spark"/pyspark/python/lib/py4j-*.zip)" \
	python3 -W ignore -m unittest $${CASES:-}

lint-spark: need-maven
	$(MAVEN) --quiet spotless:check

format-spark: need-maven
	$(MAVEN) --quiet spotless:apply
	mvn --batch-mode --quiet --file $(EXTENSION)/pom.xml spotless:apply
