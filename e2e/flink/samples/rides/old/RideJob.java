package com.example.rides;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

public class RideJob {
    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.setParallelism(2);
        DataStream<Ride> rides = env.addSource(new RideFeed()).uid("rides").name("Rides");
        DataStream<String> riders = rides.keyBy(ride -> ride.rider)
                .process(new CountRides()).uid("ride-counter").name("Count rides");
        DataStream<String> drivers = rides.keyBy(ride -> ride.driver)
                .process(new SumFares()).uid("fares").name("Sum fares");
        DataStream<String> zones = rides.keyBy(ride -> ride.zone)
                .process(new CountPickups()).uid("zones").name("Count pickups");
        riders.union(drivers, zones).print().uid("report").name("Report");
        env.execute("Rides");
    }

    static class CountRides extends KeyedProcessFunction<String, Ride, String> {
        private transient ValueState<Long> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("rides", Long.class));
        }

        @Override
        public void processElement(Ride ride, Context context, Collector<String> out) throws Exception {
            state.update((state.value() == null ? 0 : state.value()) + 1);
            out.collect(ride.rider + " " + state.value());
        }
    }

    static class SumFares extends KeyedProcessFunction<String, Ride, String> {
        private transient ValueState<Integer> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("cents", Integer.class));
        }

        @Override
        public void processElement(Ride ride, Context context, Collector<String> out) throws Exception {
            state.update((state.value() == null ? 0 : state.value()) + ride.cents);
            out.collect(ride.driver + " " + state.value());
        }
    }

    static class CountPickups extends KeyedProcessFunction<String, Ride, String> {
        private transient ValueState<Long> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("pickups", Long.class));
        }

        @Override
        public void processElement(Ride ride, Context context, Collector<String> out) throws Exception {
            state.update((state.value() == null ? 0 : state.value()) + 1);
            out.collect(ride.zone + " " + state.value());
        }
    }
}
