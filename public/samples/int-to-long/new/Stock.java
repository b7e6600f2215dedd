package com.example.shop;

public class Stock {
    public int available;
    public int reserved;
    public String warehouse;
}
