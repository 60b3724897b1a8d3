"""The pure core: events in, findings out. It knows no files, clocks, processes, agents or editors."""
