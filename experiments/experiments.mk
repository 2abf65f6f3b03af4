# The papers' experiments (docs/papers.md). DATA= and RUNNER= choose what and where; ARGS= passes other flags.
EXPERIMENTS := \
	chi-nb-workers chi-nb-growth chi-nb-classes \
	knn-features knn-selectors knn-speed-up \
	inbcs-alpha inbcs-baselines inbcs-stages inbcs-scaling inbcs-spills \
	grid-iris grid-mixture grid-intervals grid-merging grid-combiner

EXPERIMENT = $(BIN)/python -m experiments --shared "$(SHARED)" --results "$(RESULTS)" \
	$(if $(DATA),--data "$(DATA)") $(if $(RUNNER),--runner $(RUNNER)) $(ARGS)

.PHONY: experiments $(EXPERIMENTS)

experiments: $(VENV)/.plot  ## Every experiment of the four papers
	$(EXPERIMENT) all

$(EXPERIMENTS): $(VENV)/.plot
	$(EXPERIMENT) $@
