//! The queue for lengths of any spread: a four-way heap whose keys can be lowered.

use super::queue::Queue;

const ABSENT: u32 = u32::MAX;

pub struct Heap {
    /// Infinite from `size` on, so that a node's four children can always be compared.
    keys: Vec<f64>,
    nodes: Vec<u32>,
    places: Vec<u32>,
    size: usize,
}

impl Heap {
    pub fn new(nodes: usize) -> Self {
        Self {
            keys: vec![f64::INFINITY; nodes + 4],
            nodes: vec![0; nodes + 4],
            places: vec![ABSENT; nodes],
            size: 0,
        }
    }

    #[inline(always)]
    fn rise(&mut self, mut place: usize, node: u32, key: f64) {
        while place > 0 && key < self.keys[(place - 1) / 4] {
            let parent = (place - 1) / 4;
            self.put(place, self.nodes[parent], self.keys[parent]);
            place = parent;
        }
        self.put(place, node, key);
    }

    #[inline(always)]
    fn put(&mut self, place: usize, node: u32, key: f64) {
        (self.keys[place], self.nodes[place]) = (key, node);
        self.places[node as usize] = place as u32;
    }
}

impl Queue for Heap {
    #[inline(always)]
    fn holds(&self, node: usize) -> bool {
        self.places[node] != ABSENT
    }

    #[inline(always)]
    fn lower(&mut self, node: usize, key: f64) {
        let place = (self.places[node] as usize).min(self.size);
        self.size += usize::from(place == self.size);
        self.rise(place, node as u32, key);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        self.size = self.size.checked_sub(1)?;
        let top = self.nodes[0] as usize;
        let last_key = std::mem::replace(&mut self.keys[self.size], f64::INFINITY);
        let last = self.nodes[self.size];
        // The hole sinks to a leaf, which takes no branch on the keys, and the last node rises.
        let mut hole = 0;
        while 4 * hole + 1 < self.size {
            let first = 4 * hole + 1;
            let keys = &self.keys[first..first + 4];
            let (left, right) = (
                usize::from(keys[1] < keys[0]),
                2 + usize::from(keys[3] < keys[2]),
            );
            let lesser = |a: f64, b: f64| if b < a { b } else { a };
            let goes_right = lesser(keys[2], keys[3]) < lesser(keys[0], keys[1]);
            let child = first + std::hint::select_unpredictable(goes_right, right, left);
            self.put(hole, self.nodes[child], self.keys[child]);
            hole = child;
        }
        if self.size > 0 {
            self.rise(hole, last, last_key);
        }
        self.places[top] = ABSENT;
        Some(top)
    }
}
