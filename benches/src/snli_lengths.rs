//! How long SNLI's sentences are, so that benchmarks need no data.

/// For the premises and the hypotheses of the dev set, how many have each number of tokens.
const COUNTS: [&[usize]; 2] = [
    &[
        0, 0, 6, 6, 30, 54, 171, 348, 604, 653, 676, 851, 722, 744, 572, 501, 410, 359, 436, 440,
        360, 329, 314, 235, 194, 165, 110, 100, 77, 62, 50, 41, 15, 38, 26, 33, 20, 6, 9, 9, 7, 9,
        0, 3, 3, 8, 0, 3, 0, 15, 0, 3, 0, 6, 0, 3, 3, 0, 0, 3,
    ],
    &[
        0, 0, 9, 139, 482, 1005, 1274, 1622, 1458, 1037, 844, 587, 412, 307, 204, 132, 106, 61, 36,
        33, 28, 25, 15, 6, 5, 1, 2, 3, 1, 0, 1, 1, 1, 0, 0, 0, 1, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 1,
    ],
];

/// Every premise's length, or with a `side` of one every hypothesis's.
pub fn snli_lengths(side: usize) -> Vec<usize> {
    COUNTS[side].iter().enumerate().flat_map(|(length, &count)| vec![length; count]).collect()
}
