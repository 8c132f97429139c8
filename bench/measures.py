"""NetworKit's side of measures.R. Writes the seconds, then closeness, then betweenness."""
import sys
import time

import networkit
import numpy

source, target, weighted, threads = sys.argv[1:]
networkit.setNumberOfThreads(int(threads))
edges = numpy.fromfile(source).reshape(-1, 3)
graph = networkit.Graph(int(edges[:, :2].max()) + 1, weighted=weighted == "1")
for first, second, length in edges.tolist():
    graph.addEdge(int(first), int(second), length)

start = time.perf_counter()
variant = networkit.centrality.ClosenessVariant.STANDARD
closeness = networkit.centrality.Closeness(graph, True, variant).run().scores()
betweenness = networkit.centrality.Betweenness(graph).run().scores()
seconds = time.perf_counter() - start
numpy.concatenate([[seconds], closeness, numpy.array(betweenness) / 2]).tofile(target)
