//! The operators, a file for each family.

mod activation;
mod activation_backward;
mod arithmetic;
mod attention;
mod attention_request;
mod compare;
mod convolution;
mod embedding;
mod fill;
mod foreach;
mod index;
mod logic;
mod loss;
mod matmul;
mod mc2;
mod normalization;
mod optimizer;
mod order;
mod random;
mod reduce;
mod shape;
mod softmax;
mod unary;
