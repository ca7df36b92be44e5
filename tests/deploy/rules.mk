.PHONY: lint-workflows test-sites
LINTS += lint-workflows

lint-workflows:
	$(call if_installed,actionlint,actionlint .github/workflows/*.yaml)

# Too slow for every change: Slurm, Apptainer, Compose, arm64, and a second build of each image.
test-sites: all
	$(PYTEST) $(or $(TESTS),$(wildcard tests/deploy/site_*.py))
