//! The four full-batch trainers of Nguyen, Bouzerdoum and Phung 2008, with their customary constants.

use ndarray::{Array2, aview1};

use super::{block::Blocks, network::Network};
use crate::numeric::solve_positive_definite;

crate::choice! { pub(crate) enum Trainer { Gd = "gd", Gdmv = "gdmv", Rprop = "rprop", Lm = "lm" } }

const MOMENTUM: f64 = 0.9;

/// Weights, with the cost and its gradient there.
#[derive(Debug, Clone)]
pub(super) struct Position {
    pub weights: Vec<f64>,
    pub cost: f64,
    gradient: Vec<f64>,
}

impl Position {
    pub(super) fn new(weights: Vec<f64>, network: &mut Network, data: &Blocks) -> Self {
        let (cost, gradient) = network.gradient(&weights, data);
        Self { weights, cost, gradient }
    }

    fn moved(&self, by: impl IntoIterator<Item = f64>, network: &mut Network, data: &Blocks) -> Self {
        Self::new(self.weights.iter().zip(by).map(|(weight, change)| weight + change).collect(), network, data)
    }
}

/// What a trainer carries from one epoch to the next.
pub(super) enum Descent {
    Gd { rate: f64 },
    Gdmv { rate: f64, velocity: Vec<f64> },
    Rprop(Vec<RpropState>),
    Lm { damping: f64 },
}

impl Descent {
    pub(super) fn new(trainer: Trainer, rate: f64, weights: usize) -> Self {
        match trainer {
            Trainer::Gd => Self::Gd { rate },
            Trainer::Gdmv => Self::Gdmv { rate, velocity: vec![0.0; weights] },
            Trainer::Rprop => Self::Rprop(vec![RpropState { size: 0.07, last_sign: 0.0 }; weights]),
            Trainer::Lm => Self::Lm { damping: 1e-3 },
        }
    }

    /// The position after one epoch, or `None` when no step can lower the cost.
    pub(super) fn epoch(&mut self, from: Position, network: &mut Network, data: &Blocks) -> Option<Position> {
        match self {
            Self::Gd { rate } => Some(from.moved(from.gradient.iter().map(|slope| -*rate * slope), network, data)),
            Self::Gdmv { rate, velocity } => {
                for (speed, slope) in velocity.iter_mut().zip(&from.gradient) {
                    *speed = MOMENTUM * *speed - (1.0 - MOMENTUM) * *rate * slope;
                }
                let next = from.moved(velocity.iter().copied(), network, data);
                if next.cost > 1.04 * from.cost {
                    velocity.fill(0.0);
                    *rate *= 0.7;
                    return Some(from);
                }
                if next.cost < from.cost {
                    *rate *= 1.05;
                }
                Some(next)
            }
            Self::Rprop(steps) => {
                let changes = steps.iter_mut().zip(&from.gradient).map(|(state, &slope)| state.change(slope));
                Some(from.moved(changes, network, data))
            }
            Self::Lm { damping } => {
                let curvature = network.curvature(&from.weights, data);
                // −JᵀPe is half the gradient, negated.
                let downhill: Array2<f64> =
                    aview1(&from.gradient).insert_axis(ndarray::Axis(1)).mapv(|slope| -0.5 * slope);
                while *damping < 1e10 {
                    let mut damped = curvature.clone();
                    damped.diag_mut().mapv_inplace(|value| value + *damping);
                    let next =
                        solve_positive_definite(damped, downhill.clone()).map(|step| from.moved(step, network, data));
                    if let Some(next) = next.ok().filter(|next| next.cost < from.cost) {
                        *damping = (*damping / 10.0).max(1e-20);
                        return Some(next);
                    }
                    *damping *= 10.0;
                }
                None
            }
        }
    }
}

/// What RPROP keeps for one weight.
#[derive(Clone)]
pub(super) struct RpropState {
    size: f64,
    last_sign: f64,
}

impl RpropState {
    /// The weight's next change.
    fn change(&mut self, slope: f64) -> f64 {
        let sign = if slope == 0.0 { 0.0 } else { slope.signum() };
        let agreement = sign * self.last_sign;
        self.last_sign = sign;
        if agreement < 0.0 {
            self.size *= 0.5;
            self.last_sign = 0.0;
        } else if agreement > 0.0 {
            self.size = (self.size * 1.2).min(50.0);
        }
        -self.last_sign * self.size
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rprop_grows_its_step_until_the_slope_flips_and_then_rests_once() {
        let mut state = super::RpropState { size: 1.0, last_sign: 0.0 };
        assert_eq!([3.0, 0.1, -2.0, -2.0].map(|slope| state.change(slope)), [-1.0, -1.2, 0.0, 0.6]);
    }
}
