PYTHON ?= python3
OUT ?= out

# Each target has a venv of its own with PyPI's ROS wheels, which a sourced ROS must not reach.
unexport PYTHONPATH AMENT_PREFIX_PATH RMW_IMPLEMENTATION _ROS_WHEELS_BOOTSTRAP_COMPLETE
ifdef ROS_DISTRO
unexport LD_LIBRARY_PATH ROS_DISTRO
endif

EXTRA_demo = report
EXTRA_test = test
EXTRA_bench = bench
BIN = .venv-$@/bin
INSTALL = MINIMAX_NAV_COMPILE=0 $(@D)/bin/python -m pip install --quiet --disable-pip-version-check
HAS_ROS = $(BIN)/python -c 'import rclpy.node' 2>/dev/null

.PHONY: demo test bench clean

demo: .venv-demo/ready
	@mkdir -p "$(OUT)"
	@if $(HAS_ROS); then ros=--ros; echo "Flying through the two ROS 2 nodes."; \
	else echo "There are no rclpy wheels for this machine, so this flies in one process, without ROS."; fi; \
	$(BIN)/minimax-nav fly emitters $$ros --flights 10 --picture "$(OUT)/demo.png" --report "$(OUT)/demo.html"
	@echo "Open the report in a browser: $(OUT)/demo.html"

# Three workers keep two cores busy while a test waits for a node or an autopilot.
test: .venv-test/ready
	@$(HAS_ROS) || { without="--ignore=test/ros --ignore=test/recording/test_real_nodes.py"; \
	echo "There are no rclpy wheels for this machine: leaving out the ROS tests."; }; \
	$(BIN)/python -m pytest -n 3 --dist worksteal $$without $(ARGS)

bench: .venv-bench/ready
	$(BIN)/python -m benchmarks $(ARGS)

# The kernels are compiled last, with the numba that the installs have settled on.
.venv-%/ready: setup.py
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 10) or sys.exit("This needs Python 3.10 or later: make PYTHON=python3.12 $*")'
	$(PYTHON) -m venv --clear $(@D)
	$(INSTALL) --editable '.[$(EXTRA_$*)]'
	$(INSTALL) --editable '.[ros]' || echo "The ROS wheels could not be installed."
ifneq ($(MINIMAX_NAV_COMPILE),0)
	@echo "Compiling the kernels, which takes a minute or more the first time."
	-$(@D)/bin/minimax-nav compile
endif
	@touch $@

clean:
	rm -rf .venv-demo .venv-test .venv-bench
