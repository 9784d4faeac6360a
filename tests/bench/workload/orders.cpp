// Usage: orders SECONDS
// Ordinary C++ to record: containers, strings and lambdas, most of which the compiler inlines.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace shop
{
struct Order {
    std::string customer;
    std::vector<double> prices;
};

std::vector<Order> invent(std::mt19937 &random)
{
    std::vector<Order> orders(2000);
    for (Order &order : orders) {
        std::ostringstream name;
        name << "customer-of-the-shop-" << random() % 500;
        order.customer = name.str();
        std::generate_n(std::back_inserter(order.prices), 12,
                        [&] { return random() % 9999 / 100.0; });
    }
    return orders;
}

template <class Table>
double settle(const std::vector<Order> &orders, const std::function<bool(const Order &)> &due)
{
    Table totals;
    for (Order order : orders) {
        std::sort(order.prices.begin(), order.prices.end());
        if (due(order))
            totals[order.customer] +=
                std::accumulate(order.prices.begin(), order.prices.end(), 0.0);
    }
    return totals.size();
}
} // namespace shop

int main(int, char **argv)
{
    double end = std::stod(argv[1]) * CLOCKS_PER_SEC;
    std::mt19937 random(1);
    std::regex odd("[13579]$");
    double sum = 0;
    while (std::clock() < end) {
        auto orders = shop::invent(random);
        sum += shop::settle<std::map<std::string, double>>(
            orders, [](const auto &order) { return order.prices[0] < 9; });
        sum += shop::settle<std::unordered_map<std::string, double>>(
            orders, [&](const auto &order) { return std::regex_search(order.customer, odd); });
    }
    std::printf("%g\n", sum);
}
