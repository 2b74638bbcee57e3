.PHONY: release test-release need-version need-arches portable-build vulncheck

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/bellows/Chart.yaml)
ARCHES ?= amd64 arm64
# The standard library ships inside the programs, so a release does not take whichever Go is installed.
RELEASE_GO ?= go1.27.3

RELEASE := dist/release
NOTICES := META-INF/NOTICES.txt
# The plugin reads its version from here, for the tab and the event log.
JAR_VERSION := META-INF/maven/dev.bellows/bellows-spark/pom.properties
comma := ,
space := $(subst ,, )
BUILDS = $(subst $(space),$(comma),$(ARCHES:%=dist/linux-%))

HOST_ARCH = $(shell go env GOHOSTARCH)
CROSS_CC_amd64 := x86_64-linux-gnu-gcc
CROSS_CC_arm64 := aarch64-linux-gnu-gcc
c-compiler = $(if $(filter $1,$(HOST_ARCH)),gcc,$(CROSS_CC_$1))

# In the environment, so that the engine inside the jars is built the same way.
STAMPED = GOTOOLCHAIN=$(RELEASE_GO) GOFLAGS="$$(go env GOFLAGS) -trimpath '-ldflags=-s -w -X bellows.dev/bellows/internal/version.stamp=$(VERSION)'"

# Helm needs a semantic version, and an image's tag cannot hold a plus sign.
need-version:
	@[[ '$(VERSION)' =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$$ ]] || { echo 'VERSION is "$(VERSION)"; use one such as 1.2.0 or 1.2.0-rc.1' >&2; exit 2; }

need-arches: need-go
	@[[ '$(strip $(ARCHES))' =~ ^(amd64|arm64|amd64\ arm64|arm64\ amd64)$$ ]] || { echo 'ARCHES is "$(ARCHES)"; use amd64, arm64 or "amd64 arm64"' >&2; exit 2; }
	@tools/need $(foreach arch,$(ARCHES),$(call c-compiler,$(arch)))

# A folder like dist for each processor, with the version in its programs. The jars are packed afresh, so that none is of an earlier version.
portable-build: need-version need-arches need-maven $(ARCHES:%=portable-build-%)
	rm -f dist/jars/*.jar
	$(STAMPED) $(MAKE) jars ENGINE_ARCHES='$(ARCHES)'
	$(MAVEN) --quiet dependency:list -DincludeScope=runtime -DoutputAbsoluteArtifactFilename -DoutputFile="$$PWD/dist/shaded.txt"
	mkdir -p dist/$(dir $(JAR_VERSION))
	printf '%s\n' groupId=dev.bellows artifactId=bellows-spark version=$(VERSION) >dist/$(JAR_VERSION)
	cp LICENSE dist/META-INF
	GOTOOLCHAIN=$(RELEASE_GO) go run ./tools/notices "$$(grep -o '/.*/protobuf-java-[0-9.]*\.jar' dist/shaded.txt)" ./cmd/... >dist/$(NOTICES)
	cd dist; for jar in jars/bellows-spark-*.jar; do jar --update --date=2026-01-01T00:00:00Z --file $$jar META-INF/LICENSE $(NOTICES) $(JAR_VERSION); done

portable-build-%:
	export $(STAMPED) GOARCH=$* CC=$(call c-compiler,$*); bin=dist/linux-$*/bin; \
	CGO_ENABLED=1 go build -o $$bin/bellows ./cmd/bellows; \
	CGO_ENABLED=1 go build -o $$bin/bellows-operator ./cmd/operator; \
	CGO_ENABLED=1 go build -o $$bin/bellows-agent ./cmd/agent; \
	CGO_ENABLED=0 go build -o $$bin/bellows-executor ./cmd/executor
	$(call install-nvrtc,$(if $(filter $*,$(HOST_ARCH)),nvrtc,nvrtc-cross),dist/linux-$*/lib)
	ln -sfn ../jars dist/linux-$*/jars

release: portable-build
	rm -rf $(RELEASE)
	mkdir -p $(RELEASE)
	go run ./tools/image --dist $(BUILDS) --image bellows:$(VERSION) --tar $(RELEASE)/bellows-$(VERSION)-image.tar
	"$$(tools/fetch kubernetes)/bin/helm" package charts/bellows --version $(VERSION) --app-version $(VERSION) --destination $(RELEASE)
	go run ./tools/release --version $(VERSION) --dist $(BUILDS) --shaded dist/shaded.txt --notices dist/$(NOTICES) --out $(RELEASE)
	@ls -lh $(RELEASE)

test-release: release
	go test -count=1 -v -timeout 60m ./tools/release -run TestShipped -release "$$PWD/$(RELEASE)" -version $(VERSION) $(RELEASE_FLAGS)

vulncheck: need-go
	@GOTOOLCHAIN=$(RELEASE_GO) tools/vulncheck . $(EXTENSION)
