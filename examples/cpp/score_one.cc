// Prints Ê of one state, and the Ê to expect after its best action: score_one MODEL VALUE...

#include <empower/estimator.h>

#include <exception>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  try {
    const empower::Estimator estimator(argc > 1 ? argv[1] : "");
    std::vector<float> state;
    for (int i = 2; i < argc; ++i) state.push_back(std::stof(argv[i]));
    std::cout << estimator.Empowerment(state).at(0) << '\n';
    std::cout << estimator.EmpowermentAfter(state, estimator.BestActions(state)).at(0) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
