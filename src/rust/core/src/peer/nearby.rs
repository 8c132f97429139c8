//! Each place's nearest others on the globe, by a k-d tree of points on the unit sphere.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::error::Result;
use crate::monitor::Monitor;

const PLACES_PER_TASK: usize = 1024;

#[derive(Clone, Copy)]
struct Place {
    point: [f64; 3],
    index: u32,
    /// Of the subtree that this place divides: the axis, and the lowest index in it.
    axis: usize,
    lowest: u32,
}

/// The squared chord as bits, which sort as the numbers do, then the index to break ties.
type Candidate = (u64, u32);

/// For each place in turn, its `k` nearest others, nearest first: their index and the angle to
/// them in radians. Coordinates are in degrees. Of equally near places the earlier is taken.
pub fn nearest(
    latitude: &[f64],
    longitude: &[f64],
    k: usize,
    monitor: &Monitor,
) -> Result<Vec<(u32, f64)>> {
    let coordinates = latitude.iter().zip(longitude).zip(0..);
    let places: Vec<_> = coordinates
        .map(|((latitude, longitude), index)| {
            let (up, radius) = latitude.to_radians().sin_cos();
            let (east, front) = longitude.to_radians().sin_cos();
            let point = [radius * front, radius * east, up];
            Place {
                point,
                index,
                axis: 0,
                lowest: index,
            }
        })
        .collect();
    let mut tree = places.clone();
    arrange(&mut tree);
    monitor.begin("Nearest places", places.len());
    let blocks = places.par_chunks(PLACES_PER_TASK).map(|block| {
        let mut found = Vec::with_capacity(block.len() * k);
        for place in block {
            let mut best = BinaryHeap::with_capacity(k + 1);
            search(&tree, place, 0.0, k, &mut best);
            found.extend(best.into_sorted_vec().into_iter().map(|(bits, index)| {
                let half_chord = f64::from_bits(bits).sqrt() / 2.0;
                (index, 2.0 * half_chord.min(1.0).asin())
            }));
        }
        monitor.advance(block.len()).map(|()| found)
    });
    Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
}

/// Puts the median along the widest axis in the middle, and does the same to each side.
fn arrange(places: &mut [Place]) {
    let Some(lowest) = places.iter().map(|place| place.index).min() else {
        return;
    };
    let width = |axis: &usize| {
        let values = places.iter().map(|place| place.point[*axis]);
        values.clone().fold(-1.0, f64::max) - values.fold(1.0, f64::min)
    };
    let axis = (0..3)
        .max_by(|a, b| width(a).total_cmp(&width(b)))
        .unwrap_or(0);
    let (left, middle, right) = places.select_nth_unstable_by(places.len() / 2, |a, b| {
        let order = a.point[axis].total_cmp(&b.point[axis]);
        order.then(a.index.cmp(&b.index))
    });
    (middle.axis, middle.lowest) = (axis, lowest);
    arrange(left);
    arrange(right);
}

/// No place in `tree` has a squared chord to `from` below `bound`.
fn search(tree: &[Place], from: &Place, bound: f64, k: usize, best: &mut BinaryHeap<Candidate>) {
    let middle = tree.len() / 2;
    let Some(pivot) = tree.get(middle) else {
        return;
    };
    let promising = |candidate| best.len() < k || best.peek().is_some_and(|&last| candidate < last);
    if !promising((bound.to_bits(), pivot.lowest)) {
        return;
    }
    let gaps = [0, 1, 2].map(|axis| from.point[axis] - pivot.point[axis]);
    let candidate = (
        gaps.iter().map(|gap| gap * gap).sum::<f64>().to_bits(),
        pivot.index,
    );
    if pivot.index != from.index && promising(candidate) {
        best.push(candidate);
        if best.len() > k {
            best.pop();
        }
    }
    let (left, right, gap) = (&tree[..middle], &tree[middle + 1..], gaps[pivot.axis]);
    let (near, far) = if gap <= 0.0 {
        (left, right)
    } else {
        (right, left)
    };
    search(near, from, bound, k, best);
    search(far, from, bound.max(gap * gap), k, best);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        // Coarse coordinates make many places coincide.
        #[test]
        fn angles_match_the_haversine_formula(
            places in prop::collection::vec((-9..9, -18..18), 6..80),
            k in 1..6usize,
        ) {
            let (lat, lon): (Vec<_>, Vec<_>) =
                places.iter().map(|&(a, b)| (f64::from(a) * 10.0, f64::from(b) * 10.0)).unzip();
            let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
            let angle = |i: usize, j: usize| {
                let shrink = lat[i].to_radians().cos() * lat[j].to_radians().cos();
                let sum = haversine(lat[i] - lat[j]) + shrink * haversine(lon[i] - lon[j]);
                2.0 * sum.min(1.0).sqrt().asin()
            };
            let found = nearest(&lat, &lon, k, &Monitor::default()).unwrap();
            for (i, found) in found.chunks(k).enumerate() {
                let mut all: Vec<_> =
                    (0..lat.len()).filter(|&j| j != i).map(|j| angle(i, j)).collect();
                all.sort_by(f64::total_cmp);
                for (&(j, distance), expected) in found.iter().zip(all) {
                    prop_assert!((distance - expected).abs() < 1e-7);
                    prop_assert!((angle(i, j as usize) - expected).abs() < 1e-7);
                }
            }
        }
    }
}
