# Shortcuts that install what is missing, then call CMake.
#
#   make          the library alone
#   make install  the library and the command                [PREFIX=/usr/local]
#   make deb      the same as a Debian package, in build/deb
#   make demo     a cJSON document to the device and back   [FILE=a.json] [DEVICE=cpu|cuda]
#   make test     build everything, and run the tests
#   make bench    the benchmark                             [ARGS="shapes --threads 4 tree"]
#   make sanitize the tests under ASan with UBSan, then TSan
#   make cross    the tests for other machines, emulated    [TARGETS="i686 aarch64 win32 win64"]
#   make fuzz     each fuzz target for a minute             [ARGS="600 graph"]
#   make lint     clang-format, clang-tidy, shellcheck, flake8 and mypy
#   make format   rewrite the sources as clang-format would have them
#
# WERROR=ON makes warnings errors, and CMAKE_ARGS is passed to CMake.

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
PREFIX ?= /usr/local

# Through the environment, so that no character in a path means anything to the shell.
override FILE := $(value FILE)
export FILE
export EXAMPLE_DEVICE = $(DEVICE)

EVERYTHING = -DFERRY_BUILD_TOOLS=ON -DFERRY_BUILD_TESTS=ON -DFERRY_BUILD_EXAMPLES=ON -DFERRY_BUILD_BENCH=ON

# Each takes the name of a tree under $(BUILD), then further arguments.
configure = cmake -S . -B "$(BUILD)/$1" -G Ninja --log-level=WARNING -DFERRY_WERROR=$(WERROR) \
            $2 $(CMAKE_ARGS) >/dev/null
compile = cmake --build "$(BUILD)/$1" -j $(JOBS) $2
check = ctest --test-dir "$(BUILD)/$1" -j $(JOBS) --output-on-failure --no-tests=error $2

.PHONY: library install deb test-packages configured demo test bench sanitize sanitize-address sanitize-thread cross fuzz lint format clean
.NOTPARALLEL:

library:
	@scripts/install-packages.sh library
	@$(call configure,library,$(EVERYTHING:ON=OFF))
	@$(call compile,library)

configured:
	@scripts/install-packages.sh library programs
	@$(call configure,release,$(EVERYTHING))

test-packages:
	@scripts/install-packages.sh tests deb

install:
	@scripts/install-packages.sh library command
	@$(call configure,install,$(EVERYTHING:ON=OFF) -DFERRY_BUILD_TOOLS=ON)
	@$(call compile,install)
	@cmake --install "$(BUILD)/install" --prefix "$(PREFIX)"

deb:
	@scripts/install-packages.sh library command deb
	@$(call configure,deb,$(EVERYTHING:ON=OFF) -DFERRY_BUILD_TOOLS=ON -DCMAKE_INSTALL_PREFIX=/usr)
	@$(call compile,deb)
	@cpack --config "$(BUILD)/deb/CPackConfig.cmake" -B "$(BUILD)/deb"

demo:
	@scripts/install-packages.sh library examples
	@$(call configure,demo,$(EVERYTHING:ON=OFF) -DFERRY_BUILD_EXAMPLES=ON -DFERRY_BUILD_BENCH=ON)
	@$(call compile,demo,--target json_document ferry_bench)
	@echo
	@"$(BUILD)/demo/examples/json_document" $${FILE:+"$$FILE"}
	@echo
	@"$(BUILD)/demo/bench/ferry_bench" demo $${FILE:+--json "$$FILE"}

test: test-packages configured
	@$(call compile,release)
	@$(call check,release)

bench: configured
	@$(call compile,release,--target ferry_bench)
	@"$(BUILD)/release/bench/ferry_bench" $(or $(ARGS),shapes)

sanitize: sanitize-address sanitize-thread

sanitize-address: SANITIZERS = address,undefined
sanitize-thread: SANITIZERS = thread
sanitize-address sanitize-thread:
	@scripts/install-packages.sh library programs
	@$(call configure,$@,$(EVERYTHING) -DCMAKE_BUILD_TYPE=RelWithDebInfo -DFERRY_SANITIZE=$(SANITIZERS))
	@$(call compile,$@)
	@FERRY_TEST_SHORT=1 TSAN_OPTIONS="suppressions='$(CURDIR)/tests/tsan.supp'" \
	    $(FIXED_LAYOUT) $(call check,$@,--label-exclude gpu)

# Older sanitizer runtimes crash under the wide address randomisation of recent kernels.
FIXED_LAYOUT = $(shell setarch -R true 2>/dev/null && echo setarch -R)

cross:
	@scripts/install-packages.sh library cross
	@BUILD="$(BUILD)" JOBS=$(JOBS) scripts/cross.sh $(TARGETS)

fuzz:
	@scripts/install-packages.sh library programs fuzz
	@BUILD="$(BUILD)" JOBS=$(JOBS) scripts/fuzz.sh $(ARGS)

lint:
	@scripts/install-packages.sh library programs lint
	@$(call configure,lint,$(EVERYTHING) -DFERRY_USE_NVCC=OFF)
	@scripts/lint.sh check "$(BUILD)/lint" $(JOBS)

format:
	@scripts/install-packages.sh lint
	@scripts/lint.sh format

clean:
	rm -rf $(patsubst %,"$(BUILD)/%",library install deb demo release sanitize-address sanitize-thread cross fuzz lint gpu)
