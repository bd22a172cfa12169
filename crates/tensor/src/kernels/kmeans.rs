//! Lloyd's k-means, started by k-means++ (Arthur and Vassilvitskii 2007).

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::Random;

const MAX_ROUNDS: usize = 100;

/// The centres of at most `clusters` clusters of the rows: fewer if fewer rows differ.
pub fn kmeans(points: ArrayView2<f32>, clusters: usize, random: &mut Random) -> Array2<f32> {
    let mut chosen = Vec::new();
    let mut distances = vec![1e30_f32; points.nrows()];
    while chosen.len() < clusters {
        // The first of exponential clocks to ring is drawn in proportion to their rates.
        let clocks = random.uniform(distances.len(), 0.5).into_iter().zip(&distances).enumerate();
        let times = clocks
            .filter(|(_, (_, distance))| **distance > 0.0)
            .map(|(row, (draw, distance))| (-(0.5 - draw).ln() / distance, row));
        let Some((_, next)) = times.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        chosen.push(next);
        for (distance, point) in distances.iter_mut().zip(points.rows()) {
            let squares = point.iter().zip(points.row(next)).map(|(a, b)| (a - b) * (a - b));
            *distance = distance.min(squares.sum());
        }
    }

    let mut centres = points.select(Axis(0), &chosen);
    let mut owners = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let closeness = points.dot(&centres.t())
            - centres.map_axis(Axis(1), |centre| centre.dot(&centre) / 2.0);
        let best = |row: ArrayView1<f32>| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b]));
        let nearest: Vec<usize> = closeness.rows().into_iter().filter_map(best).collect();
        if nearest == owners {
            break;
        }
        owners = nearest;
        let mut sizes = vec![0.0; chosen.len()];
        for (point, &owner) in points.rows().into_iter().zip(&owners) {
            sizes[owner] += 1.0;
            let share = 1.0 / sizes[owner];
            let mut centre = centres.row_mut(owner);
            centre.zip_mut_with(&point, |mean, value| *mean += share * (value - *mean));
        }
    }
    centres
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separate_groups_give_their_means() {
        let points = ndarray::arr2(&[[0.0], [1.0], [100.0], [102.0], [-50.0], [-50.0]]);
        for seed in 0..5 {
            let mut centres = kmeans(points.view(), 3, &mut Random::new(seed)).column(0).to_vec();
            centres.sort_by(f32::total_cmp);
            assert_eq!(centres, [-50.0, 0.5, 101.0]);
        }
        assert_eq!(kmeans(points.view(), 9, &mut Random::new(1)).nrows(), 5);
    }
}
