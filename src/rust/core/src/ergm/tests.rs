use faer::Mat;
use proptest::prelude::*;

use super::graph::Graph;
use super::information::Information;

proptest! {
    #[test]
    fn toggles_keep_degrees_and_partners(
        toggles in prop::collection::vec((0..14usize, 0..14usize), 0..300),
    ) {
        // Nodes are spread over three words of bits.
        let nodes = 140;
        let mut graph = Graph::new(nodes, &[], true);
        let mut tied = vec![vec![false; nodes]; nodes];
        let mut buffer = graph.buffer();
        for (i, j) in toggles.into_iter().filter(|(i, j)| i != j).map(|(i, j)| (10 * i, 10 * j)) {
            graph.toggle(i, j, graph.common_neighbours(i, j, &mut buffer));
            tied[i][j] ^= true;
            tied[j][i] ^= true;
        }
        let degrees: Vec<u32> =
            tied.iter().map(|row| row.iter().map(|&tie| u32::from(tie)).sum()).collect();
        prop_assert_eq!(&graph.degree, &degrees);
        prop_assert_eq!(2 * graph.ties().len() as u32, degrees.iter().sum::<u32>());
        for (i, j) in graph.ties().into_iter().map(|(i, j)| (i as usize, j as usize)) {
            let shared = (0..nodes).filter(|&k| tied[i][k] && tied[j][k]).count();
            prop_assert!(tied[i][j]);
            prop_assert_eq!([graph.partners(i)[j], graph.partners(j)[i]], [shared as u16; 2]);
        }
    }
}

#[test]
fn distances_on_a_path_with_an_isolate() {
    let graph = Graph::new(5, &[(0, 1), (1, 2), (2, 3)], false);
    assert_eq!(graph.distance_counts(), [4, 3, 2, 1, 0]);
}

#[test]
fn a_redundant_column_is_found_in_any_units() {
    // The third column is 1e9 times the first plus the second.
    let rows = [[1.0, 0.0, 1e9], [0.0, 1e9, 1e9], [2.0, 1e9, 3e9]];
    let matrix = Mat::from_fn(3, 3, |i, j| rows.iter().map(|row| row[i] * row[j]).sum());
    let information = Information::new(&matrix).unwrap();
    assert_eq!(information.redundant, [2]);
    let direction = information.null_direction(&matrix, 2);
    assert!((direction[0] / 1e9 + 1.0).abs() < 1e-9 && (direction[1] + 1.0).abs() < 1e-9);
}
