CARGO ?= cargo
TARGET = $(or $(CARGO_TARGET_DIR),target)
HOST = $(shell rustc --print host-tuple)
# `quick` builds incrementally; `release` makes the binary that is measured and shipped.
PROFILE ?= release
MCC = $(TARGET)/$(PROFILE)/mcc
EXAMPLE ?= examples/pressure.mc
MCC_FUZZ = $(CARGO) run --quiet --locked -p mcc-fuzz -- --mcc $(MCC)
MCC_PROVE = $(CARGO) run --quiet --locked -p mcc-prove -- --mcc $(MCC)

COMMA = ,

CLANG ?= $(if $(shell command -v clang-22),clang-22,clang)
PEER_FLAGS = -O2 -w -static -fno-pie -fno-math-errno -march=rv64gc -mtune=sifive-7-series
GCC_COMMAND = riscv64-linux-gnu-gcc $(PEER_FLAGS) -no-pie
CLANG_COMMAND = $(CLANG) $(PEER_FLAGS) --target=riscv64-linux-gnu -ffp-contract=fast --ld-path=$$(tests/lld.sh)

.PHONY: build run test playground test-playground bench-playground matrix lint projects bench tables claims learn fuzz fuzz-coverage faults prove interpret scale dist test-install install clean help

build: ## Build target/release/mcc; with PROFILE=quick, target/quick/mcc, which rebuilds faster
	$(CARGO) build --profile $(PROFILE) --locked -p mcc

run: build ## Build mcc, then run EXAMPLE and show where its cycles go; needs only Rust
	$(MCC) run --stats $(EXAMPLE)

node_modules: package.json package-lock.json
	@tests/require.sh npm
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

test: node_modules ## Run every test but the playground's
	@tests/require.sh qemu-user qemu-system-misc gcc-riscv64-linux-gnu libc6-dev-riscv64-cross gdb-multiarch llvm chromium
	@tests/require.sh cmake ccache lld z3
	$(CARGO) test --workspace --locked --no-fail-fast
	npm test

playground: node_modules ## Write the playground to target/site, a folder for any static host
	crates/tools/playground/build.sh $(TARGET)/site

test-playground: playground ## Drive the playground in Chromium and Firefox
	@tests/require.sh chromium firefox-esr
	$(CARGO) build --workspace --locked --bin mcc
	npm run test-playground

bench-playground: playground ## Measure its download, and the time from a key to new assembly
	@tests/require.sh chromium
	node tests/playground/bench.js

matrix: ## Run the test programs at every level, strategy, register count and architecture
	@tests/require.sh qemu-user qemu-system-misc
	MCC_MATRIX=full $(CARGO) test --profile $(PROFILE) --locked -p mcc --test main programs::

lint: node_modules ## Check formatting and types, and run the linters
	@tests/require.sh shellcheck
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --locked -- -D warnings
	grep -rlE '^#!.*\b(ba)?sh$$' .ci crates examples runtime tests | xargs shellcheck
	npm run lint

projects: build ## Build Lua, zlib, bzip2 and SQLite, and run their workloads
	@tests/require.sh qemu-user
	tests/projects/prepare.sh $(TARGET)/projects
	$(MCC) test --engine qemu $(TARGET)/projects

# mcc is started as a process, like its peers, and one job runs at a time, so that compile times compare.
bench: PROGRAMS ?= examples/*.mc tests/plain/*.mc $(TARGET)/projects
bench: projects ## Compare cycles, code size and compile time on PROGRAMS with gcc's and clang's
	@tests/require.sh gcc-riscv64-linux-gnu libc6-dev-riscv64-cross $(CLANG) lld
	$(MCC) compare $(PROGRAMS) -j1 --strategy none \
	    --compiler "clang=$(CLANG_COMMAND)" --compiler 'gcc=$(GCC_COMMAND)' --compiler 'mcc=$(MCC) -O2'

ALLOCATORS = default,chaitin,briggs,irc,priority,ls-range,hfg,wall,linear-scan,basic,fast,pbqp,greedy
SCHEDULERS = default,unscheduled,pre,post,balanced,superblock,region,ips,ips-bradlee,raser,td-bu,td-bu-csr,win-wong,silvera
JOINT = pinter,ssg,rassg,regssg,dag-driven,ursa,ursa-split,rs,mris
SEARCHES = ilp,dp,genetic,convergent
# Puts a comparison between the two marker lines of a page, without its last column, which must show no fallback.
splice = $(MCC) compare examples/*.mc -j1 --markdown $(2) > $(1).table && \
	! tail -n +3 $(1).table | grep -v ' 100% |$$' && sed -i 's/[^|]*|$$//' $(1).table && \
	sed -i -e '/^<!-- make tables -->/,/^<!-- end -->/{/^<!--/!d}' -e '/^<!-- make tables -->/r $(1).table' $(1) && rm $(1).table

tables: build ## Measure the strategies on the examples, and rewrite their tables in docs/
	$(call splice,docs/allocators.md,--strategy $(ALLOCATORS) --regs all$(COMMA)12$(COMMA)6)
	$(call splice,docs/scheduling.md,--strategy $(SCHEDULERS)$(COMMA)$(JOINT)$(COMMA)$(SEARCHES) --regs all$(COMMA)8)

# Three of the examples are too short to measure, and the three longest would add a quarter to the time.
claims: PROGRAMS ?= $(filter-out $(patsubst %,examples/%.mc,aliasing hello structs interpreter lz77 parser),$(sort $(wildcard examples/*.mc)))
claims: build ## Try published claims about the strategies on PROGRAMS, and rewrite docs/claims.md
	$(CARGO) run --quiet --locked -p mcc-claims -- --mcc $(MCC) --figures $(TARGET)/claims.json $(PROGRAMS)

learn: ## Learn the convergent scheduler's passes on half of the programs, and judge them on the other half
	$(CARGO) run --profile $(PROFILE) --locked -p mcc-catalogue --example learn

fuzz: build ## Compare mcc with gcc on random programs; FUZZ='--count 5000 --seed 1' says which
	@tests/require.sh gcc gcc-riscv64-linux-gnu csmith libcsmith-dev cvise
	$(MCC_FUZZ) run $(FUZZ)

fuzz-coverage: ## Count the lines of opt, isel and emit that the same programs reach
	@tests/require.sh gcc gcc-riscv64-linux-gnu csmith libcsmith-dev
	CARGO='$(CARGO)' crates/tools/fuzz/coverage.sh $(TARGET)/coverage $(FUZZ)

faults: build ## Count the faults in tests/faults that --check, the host's sanitizers and Valgrind find
	MCC=$(MCC) tests/faults.sh

prove: PROVE ?= tests/programs --count 200
prove: build ## Prove with z3 that each pass keeps each function's meaning; PROVE='--count 50 --seed 1' says which
	@tests/require.sh z3
	$(MCC_PROVE) prove --failures $(TARGET)/prove $(PROVE)

# One test program compares the addresses of frames that are gone, which the IR leaves open.
interpret: INTERPRET ?= $(filter-out %/dynamic_frames.mc,$(wildcard tests/programs/*/*.mc)) $(TARGET)/interpret --levels 2,3
interpret: SEEDS ?= 20
interpret: build ## Run the test programs and random ones in the IR's interpreter after each pass
	rm -rf $(TARGET)/interpret && mkdir -p $(TARGET)/interpret
	for source in own ranges rules reals idioms aliases nests jumps copies strings frames branches extensions; do for seed in $$(seq $(SEEDS)); do \
	    $(MCC_FUZZ) show $$source $$seed > $(TARGET)/interpret/$$source-$$seed.c || exit; done; done
	$(MCC_PROVE) run $(INTERPRET)

scale: build ## Check that ten times the input costs at most 15 times the time and memory
	$(MCC_FUZZ) scale

DIST = mcc-$(lastword $(shell $(MCC) --version))-$(HOST)
dist: build ## Pack mcc with its manual page, completions and licence as target/mcc-VERSION-HOST.tar.gz
	rm -rf $(TARGET)/$(DIST)
	mkdir -p $(addprefix $(TARGET)/$(DIST)/,bin share/mcc share/man/man1 share/bash-completion/completions \
	    share/zsh/site-functions share/fish/vendor_completions.d)
	cp $(MCC) $(TARGET)/$(DIST)/bin && cp LICENSE README.md $(TARGET)/$(DIST)
	cd $(TARGET)/$(DIST)/share && ../bin/mcc print man > man/man1/mcc.1 && ../bin/mcc print cmake > mcc/toolchain.cmake && \
	    ../bin/mcc print bash > bash-completion/completions/mcc && ../bin/mcc print zsh > zsh/site-functions/_mcc && \
	    ../bin/mcc print fish > fish/vendor_completions.d/mcc.fish
	tar -czf $(TARGET)/$(DIST).tar.gz -C $(TARGET) $(DIST)

test-install: dist ## Install from that archive and with cargo install --git, and run each with the checkout gone
	tests/install.sh $(TARGET)/$(DIST).tar.gz

install: ## Install mcc in ~/.cargo/bin, or in PREFIX/bin
	$(CARGO) install --locked --path crates/mcc $(if $(PREFIX),--root '$(PREFIX)')

clean: ## Remove everything that was built
	$(CARGO) clean
	rm -rf node_modules

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-17s %s\n", $$1, $$2 }' Makefile
