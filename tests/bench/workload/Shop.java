import java.math.BigInteger;
import java.util.Comparator;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Something to record: deep stacks of streams and regexes, for so many seconds. */
public class Shop {
    static final Random RANDOM = new Random(1);
    static final Pattern ADDRESS = Pattern.compile("(\\w+[-.])*\\w+@(\\w+\\.)+example");

    static long countAddresses() {
        return IntStream.range(0, 300)
            .mapToObj(i -> "u" + RANDOM.nextInt(99) + ".x-y@h" + i + ".example")
            .filter(text -> ADDRESS.matcher(text).matches())
            .collect(Collectors.groupingBy(String::length, Collectors.counting()))
            .size();
    }

    static long sortOrders() {
        return RANDOM.ints(1500).boxed().sorted(Comparator.comparing(i -> i % 1000)).distinct().count();
    }

    static long printPrices() {
        return IntStream.range(0, 200)
            .mapToObj(i -> String.format("%05d %.2f", i, RANDOM.nextDouble()))
            .collect(Collectors.joining(","))
            .length();
    }

    static long serve() {
        switch (RANDOM.nextInt(4)) {
            case 0: return countAddresses();
            case 1: return sortOrders();
            case 2: return printPrices();
            default: return new BigInteger(3000, RANDOM).pow(5).toString().length();
        }
    }

    static long route(int filters) {
        return filters == 0 ? serve() : Optional.of(filters - 1).map(Shop::route).get();
    }

    public static void main(String[] arguments) {
        long end = System.currentTimeMillis() + Long.parseLong(arguments[0]) * 1000;
        long sum = 0;
        while (System.currentTimeMillis() < end)
            sum += route(1 + RANDOM.nextInt(4));
        System.out.println(sum);
    }
}
