package com.example.shop;

public class Order {
    public long id;
    public int totalCents;
    public boolean shipped;
}
