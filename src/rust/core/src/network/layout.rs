//! Places for drawing a network, by the force simulation of the fjadra crate.

use fjadra::{Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};

use crate::error::Result;
use crate::monitor::Monitor;

/// A pull to the centre, which keeps isolates and small components in the picture.
const GRAVITY: f64 = 0.08;

pub fn layout(nodes: usize, edges: &[(usize, usize)], monitor: &Monitor) -> Result<Vec<[f64; 2]>> {
    let mut simulation = SimulationBuilder::default()
        .build((0..nodes).map(|_| Node::default()))
        .add_force("link", Link::new(edges.iter().copied()))
        .add_force("charge", ManyBody::new().strength(-60.0))
        .add_force("x", PositionX::new().strength(GRAVITY))
        .add_force("y", PositionY::new().strength(GRAVITY));
    monitor.begin("Placing the nodes", 0);
    while nodes > 1 && !simulation.is_finished() {
        simulation.tick(1);
        monitor.advance(1)?;
    }
    Ok(simulation.positions().collect())
}
